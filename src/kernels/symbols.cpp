#include "kernels/symbols.h"

#include <algorithm>
#include <array>

#include "kernels/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/symbols.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {

/// FSST is expanded in steps of 64 codes.
struct FsstStep {
  const uint8_t* codes;  ///< 64 of them. The last step is filled up with escapes, which are empty.
  uint64_t literals;     ///< A bit for each code that follows an escape.
};

#if HWY_TARGET == HWY_AVX3_DL

using Bytes64 = hn::Vec512<uint8_t>;

HWY_INLINE auto mask_of(uint64_t bits) { return hn::Mask512<uint8_t>{bits}; }

HWY_INLINE Bytes64 look_up(const uint8_t* table, Bytes64 codes, hn::Mask512<uint8_t> upper_half) {
  const hn::ScalableTag<uint8_t> d;
  const hn::Indices512<uint8_t> indices{codes.raw};  // The permutes ignore an index's top bit.
  return hn::IfThenElse(upper_half,
                        hn::TwoTablesLookupLanes(hn::Load(d, table + 128), hn::Load(d, table + 192), indices),
                        hn::TwoTablesLookupLanes(hn::Load(d, table), hn::Load(d, table + 64), indices));
}

/// Interleaves lanes of type U of the vectors `2i` and `2i + 1` into the vectors `i` and `i + count / 2`.
template <class U, size_t kCount>
HWY_INLINE void interleave_pairs(Bytes64* vectors) {
  const hn::ScalableTag<uint8_t> d8;
  const hn::ScalableTag<U> d;
  Bytes64 result[kCount];
  HWY_UNROLL(4)
  for (size_t i = 0; i < kCount / 2; ++i) {
    const auto even = hn::BitCast(d, vectors[2 * i]);
    const auto odd = hn::BitCast(d, vectors[2 * i + 1]);
    result[i] = hn::BitCast(d8, hn::InterleaveLower(d, even, odd));
    result[i + kCount / 2] = hn::BitCast(d8, hn::InterleaveUpper(d, even, odd));
  }
  HWY_UNROLL(8)
  for (size_t i = 0; i < kCount; ++i) vectors[i] = result[i];
}

/// Interleaving works within 16-byte blocks, and leaves vector v with bytes 2v and 2v + 1 of each block. Codes that
/// are first put in this order come out as eight consecutive symbols in each vector.
alignas(64) constexpr auto kCodeOrder = [] {
  std::array<uint8_t, 64> order{};
  for (size_t i = 0; i < 64; ++i) order[i] = i % 16 / 2 * 8 + i / 16 * 2 + i % 2;
  return order;
}();

/// Looks 64 codes up in each byte plane, turns the planes into eight vectors of eight symbols, and squeezes the padding
/// out of each. Returns null if the output would pass `limit`.
HWY_INLINE uint8_t* expand_step(const FsstSymbols& symbols, const FsstStep& step, uint8_t* out, const uint8_t* limit) {
  const hn::ScalableTag<uint8_t> d;
  const auto top_bit = hn::Set(d, 0x80);
  const auto codes = hn::LoadU(d, step.codes);
  const auto masks = look_up(symbols.length_masks, codes, hn::TestBit(codes, top_bit));
  alignas(64) uint64_t kept[8];
  const auto with_literals = hn::IfThenElse(mask_of(step.literals), hn::Set(d, 1), masks);
  hn::Store(with_literals, d, reinterpret_cast<uint8_t*>(kept));
  asm("" : "+m"(kept));  // Loading the masks back is quicker than extracting them from the vector.

  const auto order = hn::SetTableIndices(d, kCodeOrder.data());
  const auto ordered = hn::TableLookupLanes(codes, order);
  const auto upper_half = hn::TestBit(ordered, top_bit);
  Bytes64 vectors[8];
  HWY_UNROLL(8)
  for (size_t plane = 0; plane < 8; ++plane) vectors[plane] = look_up(symbols.planes[plane], ordered, upper_half);
  const auto is_literal = hn::TableLookupLanes(hn::VecFromMask(d, mask_of(step.literals)), order);
  vectors[0] = hn::IfVecThenElse(is_literal, ordered, vectors[0]);

  interleave_pairs<uint8_t, 8>(vectors);
  HWY_UNROLL(2)
  for (size_t i = 0; i < 8; i += 4) interleave_pairs<uint16_t, 4>(vectors + i);
  HWY_UNROLL(4)
  for (size_t i = 0; i < 8; i += 2) interleave_pairs<uint32_t, 2>(vectors + i);

  HWY_UNROLL(8)
  for (size_t i = 0; i < 8; ++i) {
    if (HWY_UNLIKELY(out > limit)) return nullptr;
    hn::StoreU(compress_bytes(vectors[i], kept[i]), d, out);
    out += hwy::PopCount(kept[i]);
  }
  return out;
}

#else

/// Copies the symbols of 64 entries of the table. Checking the limit for each eight keeps within the 64 spare bytes.
template <class Entry>
HWY_INLINE uint8_t* copy_symbols(const FsstSymbols& symbols, const Entry* entries, uint8_t* out, const uint8_t* limit) {
  constexpr size_t kInWord = sizeof(uint64_t) / sizeof(Entry);
  HWY_UNROLL(2)
  for (size_t i = 0; i < 64; i += 8) {
    if (HWY_UNLIKELY(out > limit)) return nullptr;
    prefetch_output(out);
    // The loop is bound by its loads, so entries are loaded a word at a time and taken apart by shifts.
    const uint64_t words[] = {load<uint64_t>(entries + i), load<uint64_t>(entries + i + 8 - kInWord)};
    HWY_UNROLL(8)
    for (size_t k = 0; k < 8; ++k) {
      const size_t entry = static_cast<Entry>(words[k / kInWord] >> (k % kInWord * 8 * sizeof(Entry)));
      const size_t length = symbols.lengths[entry];
      store(out, symbols.words[entry]);
      out += length;
    }
  }
  return out;
}

/// A literal has an entry in the table too, 256 above its byte, so it takes no branch:
///   codes      7   255    65    9
///   literals   0     0     1    0
///   entries    7   255   321    9       Symbol 7, nothing, "A", symbol 9.
HWY_INLINE uint8_t* expand_step(const FsstSymbols& symbols, const FsstStep& step, uint8_t* out, const uint8_t* limit) {
  if (step.literals == 0) return copy_symbols(symbols, step.codes, out, limit);
  const hn::ScalableTag<uint16_t> d;
  const hn::Rebind<uint8_t, decltype(d)> of_codes;
  alignas(64) uint16_t entries[64];
  HWY_UNROLL(8)
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    const uint64_t bits = step.literals >> i;
    const auto is_literal = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
    const auto codes = hn::PromoteTo(d, hn::LoadU(of_codes, step.codes + i));
    hn::Store(codes | hn::IfThenElseZero(is_literal, hn::Set(d, 256)), d, entries + i);
  }
  return copy_symbols(symbols, entries, out, limit);
}

#endif

/// A bit for each of 64 codes that is at least `least`.
HWY_INLINE uint64_t mark_at_least(const uint8_t* codes, uint8_t least) {
  const hn::ScalableTag<uint8_t> d;
  uint64_t marks = 0;
  HWY_UNROLL(4)
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    marks |= hn::BitsFromMask(d, hn::LoadU(d, codes + i) >= hn::Set(d, least)) << i;
  }
  return marks;
}

/// Of the bytes that are 255, those that no escape precedes. In a run of them, every second is an escaped byte:
///
///     marks     .111..1.   `x & (0 - x)` is the first of those that are left. It and the byte after it are dropped.
///     escapes   .1.1..1.
HWY_INLINE uint64_t true_escapes(uint64_t marks) {
  if (HWY_LIKELY((marks & marks << 1) == 0)) return marks;
  uint64_t escapes = 0;
  while (marks != 0) {
    const uint64_t first = marks & (0 - marks);
    escapes |= first;
    marks &= ~(first | first << 1);
  }
  return escapes;
}

Expansion expand_fsst(const FsstSymbols& symbols, const uint8_t* codes, size_t count, uint8_t* out, size_t size) {
  const uint8_t* const limit = out + size;
  uint64_t after_escape = 0;
  uint64_t unknown = 0;
  uint64_t high_literals = 0;
  uint8_t tail[64];
  for (size_t done = 0; done < count; done += 64) {
    const size_t in_step = std::min<size_t>(64, count - done);
    prefetch(reinterpret_cast<uintptr_t>(codes) + done + 2048);
    FsstStep step{codes + done, 0};
    if (HWY_UNLIKELY(in_step < 64)) {
      std::memset(tail, FsstSymbols::kEscape, sizeof(tail));
      step.codes = static_cast<uint8_t*>(std::memcpy(tail, step.codes, in_step));
    }
    const uint64_t past_symbols = mark_at_least(step.codes, symbols.count);
    if ((past_symbols | after_escape) == 0) {
      // Most steps have only symbols. With that known, the compiler drops all the work on literals.
      out = expand_step(symbols, {step.codes, 0}, out, limit);
    } else {
      const uint64_t present = low_bits(in_step);
      const uint64_t escapes = true_escapes(mark_at_least(step.codes, FsstSymbols::kEscape) & present & ~after_escape);
      step.literals = (escapes << 1 | after_escape) & present;
      after_escape = escapes >> (in_step - 1);
      unknown |= past_symbols & present & ~(escapes | step.literals);
      high_literals |= mark_at_least(step.codes, 0x80) & step.literals;
      out = expand_step(symbols, step, out, limit);
    }
    if (HWY_UNLIKELY(!out)) return Expansion::kWrongSize;
  }
  if (unknown != 0) return Expansion::kUnknownCode;
  if (after_escape != 0 || out != limit) return Expansion::kWrongSize;
  return symbols.is_ascii && high_literals == 0 ? Expansion::kAscii : Expansion::kAnyBytes;
}

/// One copy of 16 bytes for each token. The limit is looked at once for eight of them, for as long as they cannot pass
/// the 64 bytes that may be overwritten.
std::byte* expand_tokens(const std::byte* HWY_RESTRICT padded, const uint8_t* HWY_RESTRICT lengths,
                         const uint16_t* HWY_RESTRICT codes, size_t count, std::byte* out, const std::byte* limit) {
  const auto copy_token = [&](size_t code) {
    const size_t length = lengths[code];
    std::memcpy(out, padded + 16 * code, 16);
    out += length;
  };
  size_t i = 0;
  for (; i + 8 <= count && limit - out >= 64; i += 8) {
    prefetch_output(out);
    prefetch_output(out + 64);
    HWY_UNROLL(8)
    for (size_t k = 0; k < 8; ++k) copy_token(codes[i + k]);
  }
  for (; i < count && out <= limit; ++i) copy_token(codes[i]);
  return out;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

FsstSymbols::FsstSymbols(ByteSpan symbols, ByteSpan symbol_lengths) : count(symbol_lengths.size()) {
  for (size_t code = 0; code < count; ++code) {
    lengths[code] = static_cast<uint8_t>(symbol_lengths[code]);
    words[code] = load<uint64_t>(&symbols[8 * code]) & low_bits(8 * lengths[code]);
    length_masks[code] = low_bits(lengths[code]);
    for (size_t plane = 0; plane < 8; ++plane) planes[plane][code] = words[code] >> (8 * plane);
    is_ascii &= (words[code] & 0x8080808080808080) == 0;
  }
  for (size_t byte = 0; byte < 256; ++byte) {
    words[256 + byte] = byte;
    lengths[256 + byte] = 1;
  }
}

Expansion expand_fsst(const FsstSymbols& symbols, ByteSpan codes, std::span<std::byte> out) {
  return TAILRACE_CALL(expand_fsst, symbols, reinterpret_cast<const uint8_t*>(codes.data()), codes.size(),
                       reinterpret_cast<uint8_t*>(out.data()), out.size());
}

std::optional<size_t> expand_tokens(const std::byte* padded, const uint8_t* lengths, std::span<const uint16_t> codes,
                                    std::span<std::byte> out) {
  const std::byte* limit = out.data() + out.size();
  const std::byte* end = TAILRACE_CALL(expand_tokens, padded, lengths, codes.data(), codes.size(), out.data(), limit);
  return end <= limit ? std::optional<size_t>(end - out.data()) : std::nullopt;
}

}  // namespace tailrace::kernels
#endif
