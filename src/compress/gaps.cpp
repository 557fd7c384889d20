#include "compress/gaps.h"

namespace tailrace {

void fill_gaps(void* values, unsigned width, BitView keep) {
  uint64_t first = 0;
  while (!keep[first]) ++first;
  auto* bytes = static_cast<std::byte*>(values);
  for (uint64_t row = 0; row < first; ++row) std::memcpy(bytes + row * width, bytes + first * width, width);

  const BitView rest = keep.slice(first, keep.size() - first);
  bytes += first * width;
  if (width > 8) {
    rest.for_each(false, [&](uint64_t row) { std::memcpy(bytes + row * width, bytes + (row - 1) * width, width); });
    return;
  }
  visit_unsigned(width, [&]<class U>() {
    rest.for_each(false,
                  [bytes](uint64_t row) { store(bytes + row * sizeof(U), load<U>(bytes + (row - 1) * sizeof(U))); });
  });
}

Buffer with_gaps_filled(const Buffer& values, unsigned width, BitView keep) {
  if (!keep) return values;
  Vector<std::byte> copy;
  copy.append(values.span());
  fill_gaps(copy.data(), width, keep);
  return copy.finish();
}

}  // namespace tailrace
