#include "scan/batch_cuts.h"

#include "base/limits.h"

namespace tailrace {
namespace {

class Cutter {
 public:
  Cutter(const Batch& batch, const Field& schema, uint64_t target_bytes)
      : batch_(batch), schema_(schema), target_bytes_(target_bytes) {
    for (const ArrayPtr& column : batch.columns) {
      fixed_bytes_ = saturating_add(fixed_bytes_, fixed_bytes_per_row(*column->type()));
      if (has_variable_bytes(*column->type())) variable_columns_.push_back(column.get());
    }
  }

  void cut(RowRange rows, std::vector<BatchCut>& cuts) const {
    uint64_t bytes = measure(rows, Measure::kAtMost);
    // An estimate may make batches smaller than need be, but only the exact size may make them small.
    if (!fits(bytes) && rows.size() / ceil_div(bytes, target_bytes_) < kBlockRows) {
      bytes = measure(rows, Measure::kExact);
    }
    if (fits(bytes) || rows.size() == 1) {
      if (bytes > limits::kValueBytes && rows.size() == 1) check_values(rows);
      return cuts.push_back({rows, bytes});
    }
    // Sizes past the limit of a value are only known to be large, and the rest of the rows may be small.
    const uint64_t parts = bytes > limits::kValueBytes ? 16 : ceil_div(bytes, target_bytes_);
    uint64_t step = ceil_div(rows.size(), std::min(parts, rows.size()));
    if (step > 4 * kBlockRows) step = round_up(step, kBlockRows);
    for (uint64_t begin = rows.begin; begin < rows.end; begin += step) {
      cut({begin, std::min(rows.end, begin + step)}, cuts);
    }
  }

 private:
  /// Parts are cut for the target on average, so they are allowed some more.
  bool fits(uint64_t bytes) const { return bytes <= target_bytes_ + target_bytes_ / 2; }

  uint64_t measure(RowRange rows, Measure measure) const {
    uint64_t bytes = saturating_multiply(rows.size(), fixed_bytes_);
    for (const Array* column : variable_columns_) bytes = saturating_add(bytes, column->variable_bytes(rows, measure));
    return bytes;
  }

  void check_values(RowRange row) const {
    for (size_t i = 0; i < batch_.columns.size(); ++i) {
      if (decoded_bytes(*batch_.columns[i], row, Measure::kExact) <= limits::kValueBytes + sizeof(uint64_t)) continue;
      fail(ErrorCode::kLimit, "column \"{}\": one value decodes to over 4 GiB, which is the limit",
           schema_.type->fields[i].name);
    }
  }

  const Batch& batch_;
  const Field& schema_;
  uint64_t target_bytes_;
  uint64_t fixed_bytes_ = 0;
  std::vector<const Array*> variable_columns_;
};

}  // namespace

std::vector<BatchCut> cut_by_bytes(const Batch& batch, const Field& schema, uint64_t target_bytes) {
  std::vector<BatchCut> cuts;
  Cutter(batch, schema, target_bytes).cut({0, batch.rows}, cuts);
  return cuts;
}

}  // namespace tailrace
