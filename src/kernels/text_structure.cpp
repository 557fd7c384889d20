// Each chunk of 64 bytes becomes words with a bit for each byte, the first byte lowest. The rest is arithmetic on
// words. In the examples, bits are drawn under their bytes, so a shift to the left moves them to the right.
#include "kernels/text_structure.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/text_structure.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kTextChunkBytes = 64;

class TextChunk {
 public:
  /// The last chunk of a text is copied, so that nothing past the end is read.
  HWY_INLINE TextChunk(std::string_view text, size_t position) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data()) + position;
    uint8_t copy[kTextChunkBytes];
    if (const size_t left = text.size() - position; HWY_UNLIKELY(left < kTextChunkBytes)) {
      std::memset(copy, 0, kTextChunkBytes);
      for (size_t i = 0; i < left; ++i) copy[i] = bytes[i];
      bytes = copy;
      in_text_ = low_bits(left);
    }
    HWY_UNROLL(4)
    for (size_t i = 0; i < kVectors; ++i) vectors_[i] = hn::LoadU(kBytes, bytes + i * kLanes);
  }

  uint64_t in_text() const { return in_text_; }

  HWY_INLINE uint64_t equal_to(char wanted) const {
    uint64_t word = 0;
    HWY_UNROLL(4)
    for (size_t i = 0; i < kVectors; ++i) {
      word |= hn::BitsFromMask(kBytes, vectors_[i] == hn::Set(kBytes, static_cast<uint8_t>(wanted))) << (i * kLanes);
    }
    return word & in_text_;
  }

  HWY_INLINE uint64_t controls() const {
    uint64_t word = 0;
    HWY_UNROLL(4)
    for (size_t i = 0; i < kVectors; ++i) {
      word |= hn::BitsFromMask(kBytes, vectors_[i] < hn::Set(kBytes, uint8_t{' '})) << (i * kLanes);
    }
    return word & in_text_;
  }

 private:
  static constexpr hn::ScalableTag<uint8_t> kBytes{};
  static constexpr size_t kLanes = hn::MaxLanes(kBytes);
  static constexpr size_t kVectors = kTextChunkBytes / kLanes;

  hn::Vec<hn::ScalableTag<uint8_t>> vectors_[kVectors];
  uint64_t in_text_ = ~uint64_t{0};
};

/// The bytes that follow those in `marked`. `carry` passes the last bit on to the next chunk.
HWY_INLINE uint64_t following(uint64_t marked, bool& carry) {
  const uint64_t moved = marked << 1 | uint64_t{carry};
  carry = marked >> 63 != 0;
  return moved;
}

/// The bytes from each opening quote up to its closing one: those that an odd number of quotes lead up to.
///
///     text     a,"b,c",d
///     quotes   ..1...1..
///     result   ..1111...
HWY_INLINE uint64_t within_quotes(uint64_t quotes, bool& carry) {
#if HWY_TARGET <= HWY_AVX2
  // A product without carries adds each bit to all those above it.
  const hn::Full128<uint64_t> d;
  quotes = hn::GetLane(hn::CLMulLower(hn::Set(d, quotes), hn::Set(d, ~uint64_t{0})));
#else
  HWY_UNROLL(6)
  for (unsigned distance = 1; distance < 64; distance *= 2) quotes ^= quotes << distance;
#endif
  quotes ^= 0 - uint64_t{carry};
  carry = quotes >> 63 != 0;
  return quotes;
}

/// Writes several positions at a time, wanted or not, since a loop over just the set bits would mispredict its end.
HWY_INLINE uint32_t* write_positions(uint64_t marked, uint32_t base, uint32_t* out) {
  uint32_t* const end = out + hwy::PopCount(marked);
#if HWY_TARGET == HWY_AVX3_DL
  const hn::Full512<uint32_t> wide;
  const hn::Full128<uint8_t> narrow;
  auto offsets = compress_bytes(hn::Iota(hn::Full512<uint8_t>(), 0), marked);
  do {
    hn::StoreU(hn::PromoteTo(wide, hn::ResizeBitCast(narrow, offsets)) + hn::Set(wide, base), wide, out);
    offsets = hn::SlideDownBlocks<1>(hn::Full512<uint8_t>(), offsets);
    out += hn::Lanes(wide);
  } while (out < end);
#else
  constexpr uint64_t kLastBit = uint64_t{1} << 63;  // Spares the count a branch for zero.
  do {
    HWY_UNROLL(8)
    for (int i = 0; i < 8; ++i, marked &= marked - 1) out[i] = base + std::countr_zero(marked | kLastBit);
    out += 8;
  } while (out < end);
#endif
  return end;
}

void mark_bytes(std::string_view text, std::array<char, 5> wanted, uint64_t* words) {
  for (size_t position = 0; position < text.size(); position += kTextChunkBytes) {
    const TextChunk chunk(text, position);
    uint64_t word = 0;
    for (const char byte : wanted) word |= chunk.equal_to(byte);
    *words++ = word;
  }
}

void mark_json_string_stops(std::string_view text, uint64_t* words) {
  for (size_t position = 0; position < text.size(); position += kTextChunkBytes) {
    const TextChunk chunk(text, position);
    *words++ = chunk.equal_to('"') | chunk.equal_to('\\') | chunk.controls();
  }
}

uint64_t count_line_ends(std::string_view text) {
  uint64_t count = 0;
  bool after_carriage_return = false;
  for (size_t position = 0; position < text.size(); position += kTextChunkBytes) {
    const TextChunk chunk(text, position);
    const uint64_t returns = chunk.equal_to('\r');
    count += hwy::PopCount(returns | (chunk.equal_to('\n') & ~following(returns, after_carriage_return)));
  }
  return count;
}

size_t find_csv_separators(std::string_view text, size_t bytes, CsvScan& state, uint32_t* out) {
  CsvScan scan = state;  // A copy stays in registers.
  const size_t end = std::min(text.size(), scan.position + bytes);
  const uint64_t has_quotes = scan.quote ? ~uint64_t{0} : 0;
  uint32_t* next = out;
  uint64_t misplaced = 0;
  for (; scan.position < end; scan.position += kTextChunkBytes) {
    const TextChunk chunk(text, scan.position);
    const uint64_t quotes = chunk.equal_to(scan.quote.value_or(0)) & has_quotes;
    const uint64_t returns = chunk.equal_to('\r');
    const uint64_t feeds = chunk.equal_to('\n');
    const uint64_t quoted = within_quotes(quotes, scan.in_quotes);
    const uint64_t separators = (chunk.equal_to(scan.delimiter) | returns | feeds) & ~quoted;

    // A doubled quote looks like one that closes and then one that opens.
    const uint64_t after_closing = following(quotes & ~quoted, scan.after_closing_quote) & chunk.in_text();
    misplaced |= quotes & quoted & ~(following(separators, scan.after_separator) | after_closing);
    misplaced |= after_closing & ~(separators | quotes);

    const uint64_t second_of_pair = feeds & following(returns, scan.after_carriage_return);
    next = write_positions(separators & ~second_of_pair, scan.position, next);
  }
  scan.is_regular &= misplaced == 0;
  state = scan;
  return next - out;
}

/// The bytes that a backslash escapes. An escaped backslash escapes nothing itself.
///
///     text          a\\\"b\n
///     backslashes   .111..1.   `x & (0 - x)` is the first of those that are left. It and the byte after it are
///     dropped. escaping      .1.1..1. result        ..1.1..1
HWY_INLINE uint64_t escaped_bytes(uint64_t backslashes, bool& carry) {
  uint64_t escaping = 0;
  backslashes &= ~uint64_t{carry};
  while (backslashes != 0) {
    const uint64_t first = backslashes & (0 - backslashes);
    escaping |= first;
    backslashes &= ~(first | first << 1);
  }
  return following(escaping, carry);
}

JsonObjectEnds find_json_object_ends(std::string_view text) {
  JsonObjectEnds ends;
  size_t depth = 0;
  bool is_escaped = false;
  bool in_string = false;
  for (size_t position = 0; position < text.size(); position += kTextChunkBytes) {
    const TextChunk chunk(text, position);
    const uint64_t quotes = chunk.equal_to('"') & ~escaped_bytes(chunk.equal_to('\\'), is_escaped);
    uint64_t braces = (chunk.equal_to('{') | chunk.equal_to('}')) & ~within_quotes(quotes, in_string);
    for (; braces != 0; braces &= braces - 1) {
      const size_t brace = position + std::countr_zero(braces);
      if (text[brace] == '{') {
        ++depth;
      } else if (depth > 1) {
        --depth;
      } else if (depth == 1) {
        depth = 0;
        ends.last = brace + 1;
        if (ends.first == 0) ends.first = ends.last;
      }
    }
  }
  return ends;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void mark_bytes(std::string_view text, std::array<char, 5> wanted, uint64_t* words) {
  TAILRACE_CALL(mark_bytes, text, wanted, words);
}

void mark_json_string_stops(std::string_view text, uint64_t* words) {
  TAILRACE_CALL(mark_json_string_stops, text, words);
}

uint64_t count_line_ends(std::string_view text) { return TAILRACE_CALL(count_line_ends, text); }

size_t find_csv_separators(std::string_view text, size_t bytes, CsvScan& scan, uint32_t* out) {
  return TAILRACE_CALL(find_csv_separators, text, bytes, scan, out);
}

JsonObjectEnds find_json_object_ends(std::string_view text) { return TAILRACE_CALL(find_json_object_ends, text); }

}  // namespace tailrace::kernels
#endif
