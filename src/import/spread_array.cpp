#include "import/spread_array.h"

#include "array/operators.h"
#include "array/plain.h"

namespace tailrace {
namespace {

class SpreadArray final : public Array {
 public:
  SpreadArray(ArrayPtr values, Selection rows, uint64_t size)
      : Array("spread", values->type(), size), values_(std::move(values)), rows_(std::move(rows)) {}

  Bitmap validity(const Selection& rows) const override {
    Present present = find(rows);
    const Bitmap valid = present.values.empty() ? Bitmap() : values_->validity(present.values);
    if (valid.empty()) return std::move(present.rows);
    Bitmap result(rows.size(), false);
    uint64_t next = 0;
    present.rows.view().for_each(true, [&](uint64_t position) { result.set(position, valid[next++]); });
    return result;
  }

  void append_values(const Selection& rows, Builder& out) const override {
    const Present present = find(rows);
    const ArrayPtr nulls = null_array(type(), rows.size() - present.values.size());
    append_interleaved(present.rows.view(), *values_, present.values, *nulls, nulls->all_rows(), out);
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    if (!has_variable_bytes(*type())) return 0;
    const Present present = find(rows);
    return present.values.empty() ? 0 : values_->variable_bytes(present.values, measure);
  }

  ArrayPtr field(size_t index) const override { return spread(values_->field(index), rows_, size()); }

 private:
  struct Present {
    Bitmap rows;  // Of those that were asked for.
    Selection values;
  };

  Present find(const Selection& rows) const {
    Bitmap present(rows.size(), false);
    const RowRange nearby{rows_.rank(rows.bounds().begin), rows_.rank(rows.bounds().end)};
    Vector<uint32_t> values;
    for (uint64_t value = nearby.begin; value < nearby.end; ++value) {
      const uint64_t position = rows.is_range() ? rows_[value] - rows[0] : rows.rank(rows_[value]);
      if (rows[position] != rows_[value]) continue;
      present.set(position, true);
      if (!rows.is_range()) values.push_back(value);
    }
    if (rows.is_range()) return {std::move(present), nearby};
    return {std::move(present), Selection::from_offsets(0, std::move(values))};
  }

  ArrayPtr values_;
  Selection rows_;
};

}  // namespace

ArrayPtr spread(ArrayPtr values, const Selection& rows, uint64_t size) {
  if (rows.size() == size) return values;
  return std::make_shared<SpreadArray>(std::move(values), rows, size);
}

}  // namespace tailrace
