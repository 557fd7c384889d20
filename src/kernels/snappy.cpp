// A block is a series of elements. The low two bits of an element's first byte, its tag, say what it is:
//
//   00  a literal of tag / 4 + 1 bytes. From 60 on, tag / 4 - 59 further bytes hold the length less one.
//   01  a copy of 4 to 11 bytes (bits 2 to 4), from an offset of 11 bits (bits 5 to 7, then one more byte).
//   10  a copy of tag / 4 + 1 bytes, from an offset in the next two bytes.
//   11  the same, with an offset of four bytes.
//
// Literals and copies alternate unpredictably, so the main loop treats both as one move of a fixed size, from an
// address that is chosen without a branch. The next element overwrites the excess.
#include "kernels/snappy.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/snappy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/copies-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {

constexpr size_t kLongestCopy = 64;
constexpr size_t kMoveBytes = 32;
static_assert(kLongestCopy == kRepeatBytes);

/// What a tag means to the main loop. The offset is `(next two bytes & offset_mask) + offset_high`.
struct TagMeaning {
  uint16_t length;
  uint16_t offset_mask;
  uint32_t offset_high;
};

/// The main loop passes on an element whose offset is below its length. So short literals get an offset that is not,
/// and the rare kinds of element get one of zero.
constexpr std::array<TagMeaning, 256> kTagMeanings = [] {
  std::array<TagMeaning, 256> meanings{};
  for (unsigned tag = 0; tag < 256; ++tag) {
    const auto length = static_cast<uint16_t>(tag / 4 + 1);
    meanings[tag] = {length, 0, 0};
    if (tag % 4 == 0 && length <= 60) meanings[tag].offset_high = length;
    if (tag % 4 == 1) meanings[tag] = {static_cast<uint16_t>(4 + tag / 4 % 8), 0xFF, tag / 32 << 8};
    if (tag % 4 == 2) meanings[tag].offset_mask = 0xFFFF;
  }
  return meanings;
}();

struct SnappyBlock {
  const uint8_t* in_end;
  uint8_t* out_begin;
  uint8_t* out_end;

  /// Decodes the element at `in`, of any kind, with every check. Returns false if it is damaged.
  HWY_INLINE bool decode_one(const uint8_t*& in, uint8_t*& out) const {
    const unsigned tag = *in++;
    const unsigned kind = tag % 4;
    size_t length = tag / 4 + 1;
    const size_t number_bytes = kind != 0 ? 1U << (kind - 1) : std::max<size_t>(length, 60) - 60;
    const size_t available = in_end - in;
    const size_t room = out_end - out;
    if (number_bytes > available) return false;
    uint32_t stored = 0;
    available >= sizeof(stored) ? copy_bytes(&stored, in, sizeof(stored)) : copy_bytes(&stored, in, available);
    size_t number = stored & low_bits(8 * number_bytes);
    in += number_bytes;

    if (kind == 0) {
      if (number_bytes != 0) length = number + 1;
      if (length > available - number_bytes || length > room) return false;
      std::memcpy(out, in, length);
      in += length;
    } else {
      length = kTagMeanings[tag].length;
      number += kTagMeanings[tag].offset_high;
      if (number == 0 || number > static_cast<size_t>(out - out_begin) || length > room) return false;
      if (room >= kLongestCopy) {
        repeat_bytes(number, out);
      } else {
        for (size_t i = 0; i < length; ++i) out[i] = *(out + i - number);
      }
    }
    out += length;
    return true;
  }
};

/// For each byte, the size that the element would have if that byte were its tag. With these at hand, going from one
/// element to the next takes one load and one addition, and that chain is what limits the main loop.
///
///     bytes   08 'a' 'b' 'c' 05 03      A literal of three bytes, then a copy of five from three bytes back.
///     sizes    4   .   .   .  2  .      The sizes at the dots are never looked at.
HWY_INLINE void find_element_sizes(const uint8_t* in, size_t count, uint8_t* sizes) {
  const hn::ScalableTag<uint8_t> d;
  for (size_t at = 0; at < count; at += hn::Lanes(d)) {
    const auto tags = hn::LoadU(d, in + at);
    const auto kinds = tags & hn::Set(d, 3);
    const auto of_literals = hn::ShiftRight<2>(tags) + hn::Set(d, 2);
    hn::Store(hn::IfThenElse(kinds == hn::Zero(d), of_literals, kinds + hn::Set(d, 1)), d, sizes + at);
  }
}

bool decode_snappy(const uint8_t* in, size_t in_size, uint8_t* out, size_t out_size) {
  constexpr size_t kStretchBytes = 1024;
  constexpr ptrdiff_t kMargin = 2 * kLongestCopy;
  const SnappyBlock block{in + in_size, out, out + out_size};
  alignas(64) uint8_t sizes[kStretchBytes];

  while (block.in_end - in > kMargin && block.out_end - out > kMargin) {
    const uint8_t* const stretch = in;
    const size_t count = std::min<size_t>(kStretchBytes, block.in_end - in - kMargin);
    const uint8_t* const out_limit = block.out_end - kMargin;
    find_element_sizes(stretch, count, sizes);
    size_t at = 0;
    while (at < count && out < out_limit) {
      const unsigned tag = stretch[at];
      const TagMeaning& meaning = kTagMeanings[tag];
      const size_t length = meaning.length;
      const size_t offset = (load<uint16_t>(stretch + at + 1) & meaning.offset_mask) + meaning.offset_high;
      if (HWY_UNLIKELY(offset < length || offset > static_cast<size_t>(out - block.out_begin))) {
        in = stretch + at;
        if (!block.decode_one(in, out)) return false;
        at = in - stretch;
        continue;
      }
      const uint8_t* copied = out - offset;
      const uint8_t* literal = stretch + at + 1;
      asm("" : "+r"(copied), "+r"(literal));  // With both computed, the compiler chooses by a conditional move.
      const uint8_t* from = tag % 4 != 0 ? copied : literal;
      move_bytes<kMoveBytes>(from, out);
      if (HWY_UNLIKELY(length > kMoveBytes)) move_bytes<kMoveBytes>(from + kMoveBytes, out + kMoveBytes);
      out += length;
      at += sizes[at];
    }
    in = stretch + at;
  }

  while (in < block.in_end) {
    if (!block.decode_one(in, out)) return false;
  }
  return out == block.out_end;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

bool decode_snappy(ByteSpan elements, std::span<std::byte> out) {
  return TAILRACE_CALL(decode_snappy, reinterpret_cast<const uint8_t*>(elements.data()), elements.size(),
                       reinterpret_cast<uint8_t*>(out.data()), out.size());
}

}  // namespace tailrace::kernels
#endif
