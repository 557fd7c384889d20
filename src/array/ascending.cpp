#include "array/ascending.h"

#include "base/search.h"

namespace tailrace {

const Vector<uint64_t>* AscendingRows::decode_all(uint64_t rows_wanted) const {
  constexpr uint64_t kMostHeld = 4 * kMiB;
  // A search costs about as much as decoding this many values.
  constexpr uint64_t kValuesPerSearch = 2048;
  if (const auto* all = all_.peek()) return all;
  const uint64_t count = values_->size();
  const uint64_t wanted_so_far = rows_wanted_ += rows_wanted;
  if (count > kMostHeld || wanted_so_far < count / kValuesPerSearch) return nullptr;
  return &all_.get([&] { return read(values_->all_rows()); });
}

AscendingRows::Excerpt AscendingRows::excerpt_of(std::span<const uint64_t> all, uint64_t row) {
  const size_t first = count_below(all, row);
  return {first, all.subspan(first)};
}

uint64_t AscendingRows::search(uint64_t row) const {
  RowRange unknown = values_->all_rows();
  while (!unknown.empty()) {
    const uint64_t middle = unknown.begin + unknown.size() / 2;
    if (index_at(*values_, middle) < row) {
      unknown.begin = middle + 1;
    } else {
      unknown.end = middle;
    }
  }
  return unknown.begin;
}

Vector<uint64_t> AscendingRows::read(RowRange indices) const {
  Vector<uint64_t> values(indices.size());
  if (values.empty()) return values;
  read_indices(*values_, indices, values.data());
  // With the ends in range, a step that does not ascend sets the top bit, which a vector loop can gather.
  uint64_t wrong = 0;
  for (size_t i = 1; i < values.size(); ++i) wrong |= (values[i] - values[i - 1] - 1) | values[i];
  if (wrong >> 63 != 0 || values[0] < allowed_.begin || values.back() >= allowed_.end || values[0] > values.back()) {
    fail_corrupt("{}: positions {} to {} should ascend strictly, from at least {} to below {}", encoding_,
                 indices.begin, indices.end, allowed_.begin, allowed_.end);
  }
  return values;
}

}  // namespace tailrace
