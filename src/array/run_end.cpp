#include "array/ascending.h"
#include "array/builder.h"
#include "array/operators.h"
#include "base/search.h"
#include "kernels/gather.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

/// The runs that some rows lie in, and for each the position among those rows at which it ends.
struct Runs {
  Selection touched;
  Vector<uint32_t> ends;

  /// For each row, the position of its run in `touched`.
  Vector<uint32_t> codes() const {
    Vector<uint32_t> numbers(ends.size());
    kernels::fill_sequence(numbers.data(), numbers.size(), sizeof(uint32_t), 0, 1);
    Vector<uint32_t> codes(ends.back());
    kernels::expand_runs(numbers.data(), sizeof(uint32_t), ends, codes.data());
    return codes;
  }

  /// Turns a bit for each run, or no bits, into a bit for each row, or no bits.
  Bitmap expand(const Bitmap& run_bits) const {
    if (run_bits.empty()) return {};
    Bitmap bits(ends.back(), false);
    run_bits.view().for_each(true, [&](uint64_t run) { bits.fill(run == 0 ? 0 : ends[run - 1], ends[run], true); });
    return bits;
  }
};

class RunEndArray final : public Array {
 public:
  RunEndArray(TypePtr type, uint64_t size, uint64_t offset, ArrayPtr ends, ArrayPtr values)
      : Array("run ends", std::move(type), size),
        offset_(offset),
        ends_(ends),
        ascending_ends_("run ends", ends, {0, uint64_t{1} << 63}),
        values_(std::move(values)) {
    if (values_->size() < ends_->size()) reject("found {} values for {} runs", values_->size(), ends_->size());
  }

  Bitmap validity(const Selection& rows) const override {
    if (rows.empty() || !has_nulls()) return {};
    const Runs runs = find_runs(rows);
    return runs.expand(values_->validity(runs.touched));
  }

  void append_values(const Selection& rows, Builder& out) const override {
    if (type()->shape() == Shape::kFixed) return Array::append_values(rows, out);
    const Runs runs = find_runs(rows);
    if (type()->shape() == Shape::kBits) {
      return out.as<BitsBuilder>().append(runs.expand(read_bits(*values_, runs.touched)));
    }
    out.append_gathered(decode(*values_, runs.touched, out.gather_form()), runs.codes());
  }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    rows.for_each_block(8 * kBlockRows, [&](const Selection& block, uint64_t position) {
      const Runs runs = find_runs(block);
      Vector<std::byte> values(runs.touched.size() * out.width);
      values_->read_fixed(runs.touched, {values.data(), out.width});
      kernels::expand_runs(values.data(), out.width, runs.ends, out.from(position).data);
    });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    const Runs runs = find_runs(rows);
    uint64_t bytes = 0;
    for (size_t run = 0; run < runs.ends.size(); ++run) {
      const uint64_t repeats = runs.ends[run] - (run == 0 ? 0 : runs.ends[run - 1]);
      bytes = saturating_add(
          bytes, saturating_multiply(repeats, values_->variable_bytes(runs.touched.slice(run, 1), measure)));
    }
    return bytes;
  }

  std::optional<Coded> coded(const Selection& rows, const Field& as) const override {
    constexpr uint64_t kLeastMeanRun = 3;
    if (rows.empty() || size() / kLeastMeanRun < ends_->size()) return std::nullopt;
    const Runs runs = find_runs(rows);
    auto dictionary = std::make_shared<Dictionary>(Dictionary{next_unique_id(), decode(*values_, runs.touched, as)});
    return Coded{std::move(dictionary), runs.codes(), runs.expand(values_->validity(runs.touched))};
  }

  Bitmap test(const ValueTest& test, const Selection& rows) const override {
    if (rows.empty()) return {};
    const Runs runs = find_runs(rows);
    return runs.expand(values_->test(test, runs.touched));
  }

  ArrayPtr field(size_t index) const override {
    ArrayPtr values = values_->field(index);
    return run_end_array(values->type(), size(), offset_, ends_, values);
  }

 private:
  /// Most nullable columns have no nulls, and finding that out from the runs' values spares finding the runs.
  bool has_nulls() const {
    constexpr uint64_t kCheapBits = 4'194'304;
    return has_nulls_.get([&] {
      return values_->type()->nullable &&
             (values_->size() > kCheapBits || !values_->validity(values_->all_rows()).empty());
    });
  }

  /// There is at least one row, and fewer than 2^32.
  Runs find_runs(const Selection& rows) const {
    Runs runs;
    uint64_t first_run = 0;
    Vector<uint32_t> distances;  // From the first run to each that is touched.
    // A row's run is the first whose end is at least the row's number plus one.
    ascending_ends_.for_each_excerpt(
        rows.plus(offset_ + 1), [&](const Selection& part, uint64_t position, const auto& excerpt) {
          const uint64_t last = count_below_from(excerpt.values, 0, part.bounds().end - 1);
          if (last == excerpt.values.size() || excerpt.values[0] < part[0]) {
            reject("no run reaches row {}", part.bounds().end - 2 - offset_);
          }
          if (position == 0) first_run = excerpt.first;
          if (excerpt.first < first_run + (distances.empty() ? 0 : distances.back())) reject("the ends do not ascend");
          if (excerpt.first + last - first_run > Selection::kMaxSpan) {
            fail(ErrorCode::kLimit, "rows span over 2^32 runs");
          }
          const auto distance = static_cast<uint32_t>(excerpt.first - first_run);
          if (!distances.empty() && distances.back() == distance) {
            // The last part's run goes on in this one.
            distances.resize(distances.size() - 1);
            runs.ends.resize(distances.size());
          }
          if (part.is_range()) {
            kernels::fill_sequence(distances.extend(last + 1), last + 1, sizeof(uint32_t), distance, 1);
            uint32_t* ends = runs.ends.extend(last + 1);
            kernels::resize_integers(excerpt.values.data(), sizeof(uint64_t), false, last, ends, sizeof(uint32_t));
            kernels::add_constant(ends, last, sizeof(uint32_t), position + 1 - part[0]);
            ends[last] = position + part.size();
            return;
          }
          distances.room_for(std::min(last + 1, part.size()));
          runs.ends.room_for(std::min(last + 1, part.size()));
          for (uint64_t i = 0, run = 0; i < part.size();) {
            run = count_below_from(excerpt.values, run, part[i]);
            while (i < part.size() && part[i] <= excerpt.values[run]) ++i;
            distances.push_back(distance + run);
            runs.ends.push_back(position + i);
          }
        });
    runs.touched = Selection::from_offsets(first_run, std::move(distances));
    return runs;
  }

  uint64_t offset_;
  ArrayPtr ends_;
  AscendingRows ascending_ends_;
  ArrayPtr values_;
  Lazy<bool> has_nulls_;
};

}  // namespace

ArrayPtr run_end_array(TypePtr type, uint64_t size, uint64_t offset, ArrayPtr ends, ArrayPtr values) {
  return std::make_shared<RunEndArray>(std::move(type), size, offset, std::move(ends), std::move(values));
}

}  // namespace tailrace
