#include "kernels/gather.h"

#include <algorithm>
#include <array>

#include "base/numbers.h"
#include "kernels/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gather.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {

/// Looks indices up in a table that fits two registers. Returns how many it has done.
template <size_t kWidth>
size_t gather_from_registers(const std::byte* values, size_t value_count, const uint32_t* indices, size_t count,
                             uint32_t first, std::byte* out) {
  // Lanes have the width of an index. A narrow value takes a whole one, and a wide value several.
  using Part = hwy::UnsignedFromSize<std::min<size_t>(kWidth, 4)>;
  const hn::ScalableTag<uint32_t> d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  constexpr size_t kParts = kWidth / sizeof(Part);
  constexpr size_t kStep = kLanes / kParts;
  if constexpr (kStep < 4 || kLanes < 8) {
    return 0;
  } else {
    if (value_count > 2 * kStep || count < 4 * kStep) return 0;
    uint32_t table[2 * kLanes] = {};
    std::copy_n(reinterpret_cast<const Part*>(values), value_count * kParts, table);
    const auto low = hn::LoadU(d, table);
    const auto high = hn::LoadU(d, table + kLanes);
    constexpr int kPartBits = std::countr_zero(kParts);
    const auto value_of_lane = hn::IndicesFromVec(d, hn::ShiftRight<kPartBits>(hn::Iota(d, 0)));
    const auto part_of_lane = hn::Iota(d, 0) & hn::Set(d, kParts - 1);
    size_t i = 0;
    for (; i + kStep <= count; i += kStep) {
      auto lanes = hn::ResizeBitCast(d, hn::LoadU(hn::CappedTag<uint32_t, kStep>(), indices + i)) - hn::Set(d, first);
      if constexpr (kParts > 1) {
        lanes = hn::ShiftLeft<kPartBits>(hn::TableLookupLanes(lanes, value_of_lane)) | part_of_lane;
      }
      const auto found = hn::TwoTablesLookupLanes(d, low, high, hn::IndicesFromVec(d, lanes));
      const hn::Rebind<Part, decltype(d)> of_parts;
      auto* to = reinterpret_cast<Part*>(out + i * kWidth);
      prefetch_output(to);
      if constexpr (kWidth < 4) {
        hn::StoreU(hn::TruncateTo(of_parts, found), of_parts, to);
      } else {
        hn::StoreU(found, of_parts, to);
      }
    }
    return i;
  }
}

/// Plain loads beat the gather instructions on most CPUs.
template <size_t kWidth>
HWY_INLINE void gather_by_loads(const std::byte* HWY_RESTRICT values, const uint32_t* HWY_RESTRICT indices,
                                size_t count, uint32_t first, std::byte* HWY_RESTRICT out) {
  const auto copy = [&](size_t k) {
    std::memcpy(out + k * kWidth, values + size_t{indices[k] - first} * kWidth, kWidth);
  };
  constexpr size_t kStep = std::min<size_t>(8, 64 / kWidth);
  size_t i = 0;
  for (; i + kStep <= count; i += kStep) {
    prefetch_output(out + i * kWidth);
    HWY_UNROLL(8)
    for (size_t k = 0; k < kStep; ++k) copy(i + k);
  }
  for (; i < count; ++i) copy(i);
}

template <size_t kWidth>
void gather(const std::byte* values, size_t value_count, const uint32_t* indices, size_t count, uint32_t first,
            std::byte* out) {
  const size_t done = gather_from_registers<kWidth>(values, value_count, indices, count, first, out);
  // A dictionary's codes count from 0, and their loop is a quarter shorter without the subtraction.
  if (first == 0) return gather_by_loads<kWidth>(values, indices + done, count - done, 0, out + done * kWidth);
  gather_by_loads<kWidth>(values, indices + done, count - done, first, out + done * kWidth);
}

template <size_t kWidth>
void scatter(const std::byte* HWY_RESTRICT values, const uint32_t* HWY_RESTRICT positions, size_t count, uint32_t first,
             std::byte* HWY_RESTRICT out) {
  HWY_UNROLL(8)
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(out + size_t{positions[i] - first} * kWidth, values + i * kWidth, kWidth);
  }
}

void clear_unless(BitView keep, uint32_t* values) {
  const hn::ScalableTag<uint32_t> d;
  size_t done = 0;
  for (; done + 64 <= keep.size(); done += 64) {
    const uint64_t word = keep.word_at(done);
    HWY_UNROLL(4)
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      const uint64_t bits = word >> i;
      const auto kept = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
      hn::StoreU(hn::IfThenElseZero(kept, hn::LoadU(d, values + done + i)), d, values + done + i);
    }
  }
  for (; done < keep.size(); ++done) values[done] = keep[done] ? values[done] : 0;
}

template <size_t kWidth>
void expand_runs(const std::byte* HWY_RESTRICT values, const uint32_t* HWY_RESTRICT ends, size_t runs,
                 std::byte* HWY_RESTRICT out) {
  const size_t total = size_t{ends[runs - 1]} * kWidth;
  size_t at = 0;
  size_t run = 0;
  if constexpr (kWidth <= 8) {
    // Whole vectors overshoot a run, and the next run overwrites the excess. So a short run takes no branch.
    using U = hwy::UnsignedFromSize<kWidth>;
    const hn::ScalableTag<U> d;
    const size_t vector_bytes = hn::Lanes(d) * kWidth;
    for (; run < runs && size_t{ends[run]} * kWidth + vector_bytes <= total; ++run) {
      const auto value = hn::Set(d, load<U>(values + run * kWidth));
      const size_t end = size_t{ends[run]} * kWidth;
      do {
        hn::StoreU(value, d, reinterpret_cast<U*>(out + at));
        at += vector_bytes;
      } while (at < end);
      at = end;
    }
  }
  for (; run < runs; ++run) {
    const auto value = load<std::array<std::byte, kWidth>>(values + run * kWidth);
    for (const size_t end = size_t{ends[run]} * kWidth; at < end; at += kWidth) store(out + at, value);
  }
}

void gather_bits(const uint8_t* bytes, uint64_t first_bit, const uint32_t* indices, size_t count, uint64_t* words) {
  for (size_t begin = 0; begin < count; begin += 64) {
    const size_t in_word = std::min<size_t>(64, count - begin);
    uint64_t word = 0;
    for (size_t i = 0; i < in_word; ++i) {
      const uint64_t bit = first_bit + indices[begin + i];
      word |= (uint64_t{bytes[bit / 8]} >> (bit % 8) & 1) << i;
    }
    *words++ = word;
  }
}

/// For each byte, the positions of its set bits, and then zeros: 0b0010'0110 has {1, 2, 5, 0, 0, 0, 0, 0}.
[[maybe_unused]] constexpr auto kSetBitPositions = [] {
  std::array<std::array<uint8_t, 8>, 256> positions{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    size_t count = 0;
    for (unsigned bits = byte; bits != 0; bits &= bits - 1) positions[byte][count++] = std::countr_zero(bits);
  }
  return positions;
}();

void list_set_bits(const uint64_t* words, size_t word_count, uint32_t* out) {
  for (size_t index = 0; index < word_count; ++index) {
    uint64_t word = words[index];
    const auto first = static_cast<uint32_t>(64 * index);
#if HWY_TARGET == HWY_AVX3_DL
    // One byte compression lists a whole word, with a branch for each 16 set bits and not for each one.
    const hn::ScalableTag<uint8_t> d8;
    const hn::ScalableTag<uint32_t> d32;
    const hn::Rebind<uint8_t, decltype(d32)> quarter;
    auto positions = compress_bytes(hn::Iota(d8, 0), word);
    const size_t count = hwy::PopCount(word);
    size_t done = 0;
    do {
      hn::StoreU(hn::PromoteTo(d32, hn::ResizeBitCast(quarter, positions)) + hn::Set(d32, first), d32, out + done);
      positions = hn::SlideDownBlocks<1>(d8, positions);
      done += 16;
    } while (done < count);
    out += count;
#else
#if HWY_TARGET == HWY_AVX2
    // A dense word is listed a byte at a time. Each store writes eight positions, and the next overwrites the excess.
    constexpr size_t kDenseBits = 12;
    if (hwy::PopCount(word) >= kDenseBits) {
      const hn::ScalableTag<uint32_t> d;
      const hn::Rebind<uint8_t, decltype(d)> eight_bytes;
      auto start = hn::Set(d, first);
      HWY_UNROLL(8)
      for (size_t shift = 0; shift < 64; shift += 8, start = start + hn::Set(d, 8)) {
        const size_t byte = word >> shift & 0xFF;
        hn::StoreU(hn::PromoteTo(d, hn::LoadU(eight_bytes, kSetBitPositions[byte].data())) + start, d, out);
        out += hwy::PopCount(byte);
      }
      continue;
    }
#endif
    for (; word != 0; word &= word - 1) *out++ = first + std::countr_zero(word);
#endif
  }
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {
namespace {

template <class Visit>
void visit_width(unsigned width, Visit&& visit) {
  if (width == 16) return visit.template operator()<16>();
  if (width == 32) return visit.template operator()<32>();
  visit_unsigned(width, [&]<class U>() { visit.template operator()<sizeof(U)>(); });
}

}  // namespace

void gather(const void* values, size_t value_count, unsigned width, std::span<const uint32_t> indices, uint32_t first,
            void* out) {
  visit_width(width, [&]<size_t kWidth>() {
    TAILRACE_CALL(gather<kWidth>, static_cast<const std::byte*>(values), value_count, indices.data(), indices.size(),
                  first, static_cast<std::byte*>(out));
  });
}

void scatter(const void* values, unsigned width, std::span<const uint32_t> positions, uint32_t first, void* out) {
  visit_width(width, [&]<size_t kWidth>() {
    TAILRACE_CALL(scatter<kWidth>, static_cast<const std::byte*>(values), positions.data(), positions.size(), first,
                  static_cast<std::byte*>(out));
  });
}

void clear_unless(BitView keep, uint32_t* values) { TAILRACE_CALL(clear_unless, keep, values); }

void fill(const void* value, unsigned width, size_t count, void* out) {
  for (size_t done = 0; done < count; done += UINT32_MAX) {
    const auto end = static_cast<uint32_t>(std::min<size_t>(UINT32_MAX, count - done));
    expand_runs(value, width, {&end, 1}, static_cast<std::byte*>(out) + done * width);
  }
}

void expand_runs(const void* values, unsigned width, std::span<const uint32_t> ends, void* out) {
  visit_width(width, [&]<size_t kWidth>() {
    TAILRACE_CALL(expand_runs<kWidth>, static_cast<const std::byte*>(values), ends.data(), ends.size(),
                  static_cast<std::byte*>(out));
  });
}

void gather_bits(const void* bytes, uint64_t first_bit, std::span<const uint32_t> indices, uint64_t* words) {
  TAILRACE_CALL(gather_bits, static_cast<const uint8_t*>(bytes), first_bit, indices.data(), indices.size(), words);
}

void list_set_bits(std::span<const uint64_t> words, uint32_t* out) {
  TAILRACE_CALL(list_set_bits, words.data(), words.size(), out);
}

}  // namespace tailrace::kernels
#endif
