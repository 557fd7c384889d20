#include "kernels/strings.h"

#include <algorithm>
#include <array>

#include "kernels/utf8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/strings.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// A copy of a fixed size takes no branch on the length. The next string overwrites the excess.
template <size_t kStep>
void copy_in_steps(const std::byte* HWY_RESTRICT source, size_t size, const uint32_t* HWY_RESTRICT starts,
                   const uint32_t* HWY_RESTRICT lengths, size_t count, std::byte* HWY_RESTRICT out) {
  const hn::CappedTag<uint8_t, kStep> d;
  for (size_t i = 0; i < count; ++i) {
    const size_t length = lengths[i];
    const auto* from = reinterpret_cast<const uint8_t*>(source) + starts[i];
    if (HWY_LIKELY(length <= kStep && starts[i] + kStep <= size)) {
      HWY_UNROLL(4)
      for (size_t at = 0; at < kStep; at += hn::Lanes(d)) {
        hn::StoreU(hn::LoadU(d, from + at), d, reinterpret_cast<uint8_t*>(out) + at);
      }
    } else if (length < hn::Lanes(d) && HWY_TARGET == HWY_AVX3_DL) {
      hn::StoreU(hn::LoadN(d, from, length), d, reinterpret_cast<uint8_t*>(out));
    } else {
      copy_bytes(out, from, length);
    }
    out += length;
  }
}

void copy_strings(const std::byte* source, size_t size, const uint32_t* starts, const uint32_t* lengths, size_t count,
                  std::byte* out) {
  uint32_t longest = 0;
  for (size_t i = 0; i < count; ++i) longest = std::max(longest, lengths[i]);
  if (longest <= 16) return copy_in_steps<16>(source, size, starts, lengths, count, out);
  if (longest <= 32) return copy_in_steps<32>(source, size, starts, lengths, count, out);
  if (longest <= 64) return copy_in_steps<64>(source, size, starts, lengths, count, out);
  const hn::ScalableTag<uint8_t> d;
  for (size_t i = 0; i < count; out += lengths[i++]) {
    const auto* from = reinterpret_cast<const uint8_t*>(source) + starts[i];
    if (lengths[i] > 512 || size_t{starts[i]} + lengths[i] + 64 > size) {
      copy_bytes(out, from, lengths[i]);
      continue;
    }
    size_t at = 0;
    do {
      HWY_UNROLL(4)
      for (size_t lane = 0; lane < 64; lane += hn::Lanes(d)) {
        hn::StoreU(hn::LoadU(d, from + at + lane), d, reinterpret_cast<uint8_t*>(out) + at + lane);
      }
      at += 64;
    } while (at < lengths[i]);
  }
}

/// For each length up to 13, which stands for all that are not inlined: the bytes of a view that hold text.
constexpr auto kTextMasks = [] {
  std::array<std::array<uint8_t, 16>, 14> masks{};
  for (size_t length = 0; length < masks.size(); ++length) {
    std::fill_n(masks[length].begin() + 4, length > 12 ? 4 : length, 0xFF);
  }
  return masks;
}();

void make_views(const std::byte* HWY_RESTRICT source, size_t size, const uint32_t* HWY_RESTRICT starts,
                const uint32_t* HWY_RESTRICT lengths, size_t count, uint64_t origin, uint8_t* HWY_RESTRICT out) {
  const hn::Full128<uint8_t> d;
  const hn::Full128<uint64_t> d64;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t length = lengths[i];
    const size_t start = starts[i];
    const auto* from = reinterpret_cast<const uint8_t*>(source) + start;
    const auto text = HWY_LIKELY(start + 16 <= size) ? hn::LoadU(d, from) : hn::LoadN(d, from, size - start);
    const auto kept = hn::ShiftLeftBytes<4>(d, text) & hn::LoadU(d, kTextMasks[std::min(length, 13U)].data());
    const uint64_t place = ((start << 32) + origin) & (0 - uint64_t{length > 12});
    hn::StoreU(kept | hn::BitCast(d, hn::Dup128VecFromValues(d64, length, place)), d, out + 16 * i);
  }
}

size_t count_ascii(const uint8_t* bytes, size_t size) {
  const hn::ScalableTag<uint8_t> d;
  const size_t lanes = hn::Lanes(d);
  const auto top_bit = hn::Set(d, 0x80);
  size_t i = 0;
  for (; i + 4 * lanes <= size; i += 4 * lanes) {
    const auto first_half = hn::LoadU(d, bytes + i) | hn::LoadU(d, bytes + i + lanes);
    const auto seen = hn::Or3(first_half, hn::LoadU(d, bytes + i + 2 * lanes), hn::LoadU(d, bytes + i + 3 * lanes));
    if (!hn::AllFalse(d, hn::TestBit(seen, top_bit))) break;
  }
  for (; i < size; i += lanes) {
    const intptr_t first = hn::FindFirstTrue(d, hn::TestBit(hn::LoadN(d, bytes + i, size - i), top_bit));
    if (first >= 0) return i + first;
  }
  return size;
}

void stream_bytes(const uint8_t* HWY_RESTRICT bytes, size_t size, uint8_t* HWY_RESTRICT out) {
  const hn::ScalableTag<uint8_t> d;
  // Only whole cache lines are streamed.
  const size_t head = std::min(size, (0 - reinterpret_cast<uintptr_t>(out)) % 64);
  const size_t end = size - (size - head) % 64;
  copy_bytes(out, bytes, head);
  HWY_UNROLL(4)
  for (size_t i = head; i < end; i += hn::Lanes(d)) hn::Stream(hn::LoadU(d, bytes + i), d, out + i);
  copy_bytes(out + end, bytes + end, size - end);
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void copy_strings(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, std::byte* out) {
  TAILRACE_CALL(copy_strings, source.data(), source.size(), starts, lengths.data(), lengths.size(), out);
}

void make_views(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, uint32_t buffer,
                uint32_t offset, void* out) {
  TAILRACE_CALL(make_views, source.data(), source.size(), starts, lengths.data(), lengths.size(),
                uint64_t{offset} << 32 | buffer, static_cast<uint8_t*>(out));
}

size_t count_ascii(ByteSpan bytes) {
  return TAILRACE_CALL(count_ascii, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

void stream_bytes(ByteSpan bytes, std::byte* out) {
  TAILRACE_CALL(stream_bytes, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(),
                reinterpret_cast<uint8_t*>(out));
}

void finish_streaming() { hwy::FlushStream(); }

bool are_utf8(ByteSpan bytes, std::span<const uint32_t> lengths) {
  if (is_ascii(bytes)) return true;
  // The parts of valid text are valid unless one starts inside a character.
  bool splits_character = false;
  size_t start = 0;
  for (size_t i = 0; i < lengths.size() && start < bytes.size(); start += lengths[i++]) {
    splits_character |= (bytes[start] & std::byte{0xC0}) == std::byte{0x80};
  }
  return !splits_character && is_utf8(text_of(bytes));
}

}  // namespace tailrace::kernels
#endif
