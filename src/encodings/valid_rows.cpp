#include "encodings/valid_rows.h"

#include "array/validity.h"
#include "kernels/gather.h"

namespace tailrace {
namespace {

class SpreadArray final : public Array {
 public:
  SpreadArray(TypePtr type, uint64_t size, ArrayPtr values, ArrayPtr validity)
      : Array(values->encoding(), std::move(type), size),
        values_(std::move(values)),
        rows_(encoding(), std::move(validity), size, values_->size()) {}

  Bitmap validity(const Selection& rows) const override { return read_validity(rows_.validity(), rows); }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    if (rows.empty()) return;
    const auto [positions, values] = rows_.locate(rows);
    if (values.size() < rows.size()) std::memset(out.data, 0, rows.size() * out.width);
    if (values.empty()) return;
    if (positions.is_range()) return values_->read_fixed(values, out.from(positions[0]));
    Vector<std::byte> packed(values.size() * out.width);
    values_->read_fixed(values, {packed.data(), out.width});
    kernels::scatter(packed.data(), out.width, positions.offsets(), 0 - positions.base(), out.data);
  }

 private:
  ArrayPtr values_;
  ValidRows rows_;
};

}  // namespace

ValidRows::ValidRows(const char* encoding, ArrayPtr validity, uint64_t rows, uint64_t value_count)
    : encoding_(encoding), validity_(std::move(validity)), value_count_(value_count) {
  if (validity_ ? value_count > rows : value_count != rows) {
    fail_corrupt("found {} values for {} rows", value_count, rows);
  }
  if (validity_ && rows > UINT32_MAX) {
    fail(ErrorCode::kLimit, "an array with nulls has {} rows, which is over 2^32", rows);
  }
}

const ValidRows::Index& ValidRows::index() const {
  return index_.get([&] {
    Index index{read_bits(*validity_, validity_->all_rows())};
    index.ranks.resize(index.valid.word_count());
    uint64_t count = 0;
    for (size_t word = 0; word < index.ranks.size(); ++word) {
      index.ranks[word] = count;
      count += std::popcount(index.valid.view().word_at(64 * word));
    }
    if (count != value_count_) fail_corrupt("{}: found {} values for {} valid rows", encoding_, value_count_, count);
    return index;
  });
}

ValidRows::Located ValidRows::locate(const Selection& rows) const {
  if (!validity_) return {RowRange{0, rows.size()}, rows};
  const Index& found = index();
  const auto rank = [&](uint64_t row) {
    return found.ranks[row / 64] + std::popcount(found.valid.words()[row / 64] & low_bits(row % 64));
  };
  if (rows.is_range()) {
    Selection positions = Selection::from_mask(found.valid.view().slice(rows[0], rows.size()));
    const RowRange values{rank(rows[0]), rank(rows[0]) + positions.size()};
    return {std::move(positions), values};
  }
  Vector<uint32_t> positions(rows.size());
  Vector<uint32_t> values(rows.size());
  size_t count = 0;
  for (uint64_t i = 0; i < rows.size(); ++i) {
    positions[count] = i;
    values[count] = rank(rows[i]);
    count += found.valid[rows[i]];
  }
  positions.resize(count);
  values.resize(count);
  return {Selection::from_offsets(0, std::move(positions)), Selection::from_offsets(0, std::move(values))};
}

ArrayPtr spread_over_valid_rows(TypePtr type, uint64_t size, ArrayPtr values, ArrayPtr validity) {
  return std::make_shared<SpreadArray>(std::move(type), size, std::move(values), std::move(validity));
}

}  // namespace tailrace
