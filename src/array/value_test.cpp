#include "array/value_test.h"

#include "kernels/integers.h"

namespace tailrace {
namespace {

IntegerRange range_of(const Type& type, unsigned width) {
  if (type.has_integer() && is_unsigned(type.number)) return {0, Int128{low_bits(8 * width)}};
  Int256 greatest;
  for (unsigned word = 0; 64 * word < 8 * width; ++word) greatest.words[word] = low_bits(8 * width - 1 - 64 * word);
  return {-greatest - Int256(1), greatest};
}

}  // namespace

RangeMatcher::RangeMatcher(const Type& type, unsigned width, const IntegerRange& range) : width_(width) {
  const IntegerRange all = range_of(type, width);
  range_ = {std::max(range.low, all.low), std::min(range.high, all.high)};
}

void RangeMatcher::mark(const void* values, size_t count, uint64_t* words) const {
  const auto* bytes = static_cast<const std::byte*>(values);
  const Int256 span = range_.high - range_.low;
  if (range_.low > range_.high) {
    std::fill_n(words, ceil_div(count, 64), 0);
  } else if (width_ <= 8) {
    kernels::mark_in_range(values, count, width_, range_.low.words[0], span.words[0], words);
  } else if (width_ == 16) {
    const auto low = static_cast<Uint128>(range_.low.low());
    const auto most = static_cast<Uint128>(span.low());
    mark_rows(count, words, [&](size_t i) { return load<Uint128>(bytes + 16 * i) - low <= most; });
  } else {
    mark_rows(count, words, [&](size_t i) {
      const auto value = load<Int256>(bytes + 32 * i);
      return value >= range_.low && value <= range_.high;
    });
  }
}

Bitmap RangeTest::matches(const Column& values) const {
  Bitmap passed = Bitmap::uninitialized(values.size);
  RangeMatcher(*field().type, field().width(), range_).mark(values.values.data(), values.size, passed.words());
  return passed;
}

}  // namespace tailrace
