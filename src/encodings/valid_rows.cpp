#include "encodings/valid_rows.h"

#include "array/validity.h"
#include "kernels/gather.h"
#include "kernels/unpack.h"

namespace tailrace {
namespace {

class SpreadArray final : public Array {
 public:
  SpreadArray(TypePtr type, uint64_t size, ArrayPtr values, ArrayPtr validity)
      : Array(values->encoding(), std::move(type), size),
        values_(std::move(values)),
        rows_(encoding(), std::move(validity), size, values_->size()) {}

  Bitmap validity(const Selection& rows) const override { return read_validity(rows_.validity(), rows); }

  void read_fixed(const Selection& rows, FixedSpan out) const override { rows_.read_spread(*values_, rows, out); }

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
  if (rows.is_range()) return {Selection::from_mask(found.valid.view().slice(rows[0], rows.size())), values_of(rows)};
  Vector<uint32_t> positions(rows.size());
  Vector<uint32_t> values(rows.size());
  size_t count = 0;
  for (uint64_t i = 0; i < rows.size(); ++i) {
    positions[count] = i;
    values[count] = found.rank(rows[i]);
    count += found.valid[rows[i]];
  }
  positions.resize(count);
  values.resize(count);
  return {Selection::from_offsets(0, std::move(positions)), Selection::from_offsets(0, std::move(values))};
}

Selection ValidRows::values_of(const Selection& rows) const {
  if (!validity_ || rows.empty()) return rows;
  if (!rows.is_range()) return locate(rows).values;
  const Index& found = index();
  const uint64_t last = rows.bounds().end - 1;
  return RowRange{found.rank(rows[0]), found.rank(last) + found.valid[last]};
}

void ValidRows::read_spread(const Array& values, const Selection& rows, FixedSpan out) const {
  const Selection present = values_of(rows);
  if (!present.empty()) values.read_fixed(present, out.from(rows.size() - present.size()));
  if (present.size() == rows.size()) return;
  const Bitmap& valid = index().valid;
  if (rows.is_range()) {
    return kernels::expand_in_place(out.data, out.width, valid.view().slice(rows[0], rows.size()), present.size());
  }
  Bitmap picked = Bitmap::uninitialized(rows.size());
  kernels::gather_bits(valid.words(), rows.base(), rows.offsets(), picked.words());
  kernels::expand_in_place(out.data, out.width, picked.view(), present.size());
}

ArrayPtr spread_over_valid_rows(TypePtr type, uint64_t size, ArrayPtr values, ArrayPtr validity) {
  return std::make_shared<SpreadArray>(std::move(type), size, std::move(values), std::move(validity));
}

}  // namespace tailrace
