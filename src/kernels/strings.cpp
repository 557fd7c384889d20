#include "kernels/strings.h"

#include <algorithm>

#include "kernels/prefetch.h"
#include "kernels/utf8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/strings.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <size_t kStep>
HWY_INLINE void copy_step(const std::byte* HWY_RESTRICT from, std::byte* HWY_RESTRICT to) {
  const hn::CappedTag<uint8_t, kStep> d;
  HWY_UNROLL(4)
  for (size_t at = 0; at < kStep; at += hn::Lanes(d)) {
    hn::StoreU(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from) + at), d, reinterpret_cast<uint8_t*>(to) + at);
  }
}

/// For strings of at most `kStep` bytes. A copy of a fixed size takes no branch on the length, and the next string
/// overwrites the excess. Only a string near the end of the source is copied exactly.
template <size_t kStep>
std::byte* copy_in_steps(const std::byte* HWY_RESTRICT source, size_t size, const uint32_t* HWY_RESTRICT starts,
                         const uint32_t* HWY_RESTRICT lengths, size_t count, std::byte* HWY_RESTRICT out) {
  const hn::CappedTag<uint8_t, kStep> d;
  const size_t roomy_starts = size < kStep ? 0 : size - kStep + 1;
  HWY_UNROLL(4)
  for (size_t i = 0; i < count; ++i) {
    const size_t start = starts[i];
    const size_t length = lengths[i];
    prefetch_output(out);
    if (HWY_LIKELY(start < roomy_starts)) {
      copy_step<kStep>(source + start, out);
    } else if (length < hn::Lanes(d) && HWY_TARGET == HWY_AVX3_DL) {
      hn::StoreU(hn::LoadN(d, reinterpret_cast<const uint8_t*>(source) + start, length), d,
                 reinterpret_cast<uint8_t*>(out));
    } else {
      copy_bytes(out, source + start, length);
    }
    out += length;
  }
  return out;
}

/// Copies the first `length` bytes, in steps of 64 unless a call to memcpy is worth it or there is no room to
/// overshoot.
HWY_INLINE void copy_long_string(ByteSpan bytes, size_t length, std::byte* HWY_RESTRICT out) {
  if (HWY_UNLIKELY(length > 512 || length + 64 > bytes.size())) return copy_bytes(out, bytes.data(), length);
  size_t at = 0;
  do {
    prefetch_output(out + at);
    copy_step<64>(bytes.data() + at, out + at);
    at += 64;
  } while (at < length);
}

HWY_INLINE uint32_t greatest_of(const uint32_t* values, size_t count) {
  uint32_t greatest = 0;
  for (size_t i = 0; i < count; ++i) greatest = std::max(greatest, values[i]);
  return greatest;
}

/// Copies strings of at most `longest` bytes, and returns the end of the last.
std::byte* copy_up_to(uint32_t longest, const std::byte* source, size_t size, const uint32_t* starts,
                      const uint32_t* lengths, size_t count, std::byte* out) {
  if (longest <= 16) return copy_in_steps<16>(source, size, starts, lengths, count, out);
  if (longest <= 32) return copy_in_steps<32>(source, size, starts, lengths, count, out);
  if (longest <= 64) return copy_in_steps<64>(source, size, starts, lengths, count, out);
  for (size_t i = 0; i < count; out += lengths[i++]) {
    copy_long_string({source + starts[i], size - starts[i]}, lengths[i], out);
  }
  return out;
}

void copy_strings(const std::byte* source, size_t size, const uint32_t* starts, const uint32_t* lengths, size_t count,
                  std::byte* out) {
  copy_up_to(greatest_of(lengths, count), source, size, starts, lengths, count, out);
}

/// `kStride` is the number of 32-bit words in an offset, of which the first is the low one.
template <size_t kStride>
void locate_strings(const uint32_t* HWY_RESTRICT offsets, const uint32_t* HWY_RESTRICT indices, size_t count,
                    uint32_t* HWY_RESTRICT starts, uint32_t* HWY_RESTRICT lengths) {
  // One load takes a string's start and its end. Four such pairs are then transposed:
  //   s0 e0 | s1 e1 | s2 e2 | s3 e3   become   s0 s1 s2 s3 | e0 e1 e2 e3
  const hn::Full128<uint32_t> d;
  const hn::FixedTag<uint32_t, 2 * kStride> of_pair;
  const auto pair_at = [&](size_t i) {
    return hn::ResizeBitCast(d, hn::LoadU(of_pair, offsets + indices[i] * kStride));
  };
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    hn::Vec<decltype(d)> halves[2];
    HWY_UNROLL(2)
    for (size_t half = 0; half < 2; ++half) {
      const auto first = pair_at(i + 2 * half);
      const auto second = pair_at(i + 2 * half + 1);
      halves[half] = kStride == 1 ? hn::ConcatLowerLower(d, second, first) : hn::ConcatEven(d, second, first);
    }
    const auto four_starts = hn::ConcatEven(d, halves[1], halves[0]);
    hn::StoreU(four_starts, d, starts + i);
    hn::StoreU(hn::ConcatOdd(d, halves[1], halves[0]) - four_starts, d, lengths + i);
  }
  for (; i < count; ++i) {
    const uint32_t* offset = offsets + indices[i] * kStride;
    starts[i] = offset[0];
    lengths[i] = offset[kStride] - offset[0];
  }
}

/// The 16 bytes at each of as many starts as the vector has blocks.
template <int kBlock, class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const uint8_t* source, const uint32_t* starts) {
  const auto block = hn::LoadU(hn::Full128<uint8_t>(), source + starts[kBlock]);
  if constexpr (kBlock == 0) {
    return hn::ResizeBitCast(d, block);
  } else {
    return hn::InsertBlock<kBlock>(load_blocks<kBlock - 1>(d, source, starts), block);
  }
}

/// Turns each block of `text`, which starts with a string, into that string's view.
template <class D>
HWY_INLINE hn::Vec<D> views_of(D d, hn::Vec<D> text, const uint32_t* starts, const uint32_t* lengths, uint32_t buffer,
                               uint32_t offset) {
  const hn::Repartition<uint32_t, D> d32;
  const hn::CappedTag<uint32_t, hn::MaxLanes(D()) / 16> one_for_each;
  const auto block_numbers = hn::IndicesFromVec(d32, hn::ShiftRight<2>(hn::Iota(d32, 0)));
  const auto length = hn::TableLookupLanes(hn::ResizeBitCast(d32, hn::LoadU(one_for_each, lengths)), block_numbers);
  const auto start = hn::TableLookupLanes(hn::ResizeBitCast(d32, hn::LoadU(one_for_each, starts)), block_numbers);
  const auto is_long = length > hn::Set(d32, 12);

  const auto kept_bytes =
      hn::TableLookupBytes(hn::BitCast(d, hn::IfThenElse(is_long, hn::Set(d32, 4), length)), hn::Zero(d));
  const auto kept = hn::IfThenElseZero((hn::Iota(d, 0) & hn::Set(d, 15)) < kept_bytes, text);
  const auto place =
      (start & hn::Dup128VecFromValues(d32, 0, 0, 0, ~0U)) + hn::Dup128VecFromValues(d32, 0, 0, buffer, offset);
  const auto numbers = (length & hn::Dup128VecFromValues(d32, ~0U, 0, 0, 0)) | hn::IfThenElseZero(is_long, place);
  return hn::ShiftLeftBytes<4>(d, kept) | hn::BitCast(d, numbers);
}

void make_views(const uint8_t* HWY_RESTRICT source, size_t size, const uint32_t* HWY_RESTRICT starts,
                const uint32_t* HWY_RESTRICT lengths, size_t count, uint32_t buffer, uint32_t offset,
                uint8_t* HWY_RESTRICT out) {
  const hn::ScalableTag<uint8_t> d;
  const hn::Full128<uint8_t> one;
  constexpr size_t kStep = hn::MaxLanes(d) / 16;
  const uint32_t last_start = greatest_of(starts, count);
  const auto can_load = [&](size_t start) { return start + 16 <= size; };
  size_t i = 0;
  for (; i + kStep <= count && (can_load(last_start) || std::all_of(starts + i, starts + i + kStep, can_load));
       i += kStep) {
    const auto text = load_blocks<kStep - 1>(d, source, starts + i);
    prefetch_output(out + 16 * i);
    hn::StoreU(views_of(d, text, starts + i, lengths + i, buffer, offset), d, out + 16 * i);
  }
  for (; i < count; ++i) {
    const auto text = hn::LoadN(one, source + starts[i], size - starts[i]);
    hn::StoreU(views_of(one, text, starts + i, lengths + i, buffer, offset), one, out + 16 * i);
  }
}

bool copy_viewed(const uint8_t* HWY_RESTRICT views, size_t count, const Buffer* buffers, size_t buffer_count,
                 std::byte* HWY_RESTRICT out) {
  bool prefixes_match = true;
  for (const uint8_t* view = views; view < views + 16 * count; view += 16) {
    const auto length = load<uint32_t>(view);
    if (length <= 12) {
      std::memcpy(out, view + 4, 12);
    } else {
      const auto number = load<uint32_t>(view + 8);
      const auto offset = load<uint32_t>(view + 12);
      if (number >= buffer_count || size_t{offset} + length > buffers[number].size()) return false;
      prefixes_match &= load<uint32_t>(buffers[number].data() + offset) == load<uint32_t>(view + 4);
      copy_long_string(buffers[number].span().subspan(offset), length, out);
    }
    out += length;
  }
  return prefixes_match;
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

/// Groups of strings are put together in the L1 cache and streamed from there. A line that a group leaves unfinished
/// waits for the next group, because writing a part of a line would fetch it.
void stream_strings(const std::byte* source, size_t size, const uint32_t* starts, const uint32_t* lengths, size_t count,
                    std::byte* out) {
  constexpr size_t kGroupBytes = 8 * kKiB;
  // The second pass pays only where one store fills a line. With AVX2 on Zen 3, it makes a scan up to a fifth slower.
  if (hn::Lanes(hn::ScalableTag<uint8_t>()) < 64) return copy_strings(source, size, starts, lengths, count, out);
  const uint32_t longest = greatest_of(lengths, count);
  if (longest > kGroupBytes / 2 || count * longest < kGroupBytes / 2) {
    return copy_strings(source, size, starts, lengths, count, out);
  }
  alignas(64) std::byte stage[64 + kGroupBytes + 64];
  const size_t group = kGroupBytes / longest;
  size_t held = 0;
  for (size_t done = 0; done < count; done += group) {
    const size_t in_group = std::min(group, count - done);
    held = copy_up_to(longest, source, size, starts + done, lengths + done, in_group, stage + held) - stage;
    const size_t ready = held - std::min(held, (reinterpret_cast<uintptr_t>(out) + held) % 64);
    stream_bytes(reinterpret_cast<const uint8_t*>(stage), ready, reinterpret_cast<uint8_t*>(out));
    out += ready;
    held -= ready;
    std::memmove(stage, stage + ready, 64);
  }
  copy_bytes(out, stage, held);
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void copy_strings(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, std::byte* out) {
  TAILRACE_CALL(copy_strings, source.data(), source.size(), starts, lengths.data(), lengths.size(), out);
}

void stream_strings(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, std::byte* out) {
  TAILRACE_CALL(stream_strings, source.data(), source.size(), starts, lengths.data(), lengths.size(), out);
}

void locate_strings(const void* offsets, unsigned width, std::span<const uint32_t> indices, uint32_t* starts,
                    uint32_t* lengths) {
  const auto* words = static_cast<const uint32_t*>(offsets);
  if (width == 4) return TAILRACE_CALL(locate_strings<1>, words, indices.data(), indices.size(), starts, lengths);
  TAILRACE_CALL(locate_strings<2>, words, indices.data(), indices.size(), starts, lengths);
}

void make_views(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, uint32_t buffer,
                uint32_t offset, void* out) {
  TAILRACE_CALL(make_views, reinterpret_cast<const uint8_t*>(source.data()), source.size(), starts, lengths.data(),
                lengths.size(), buffer, offset, static_cast<uint8_t*>(out));
}

bool copy_viewed(const void* views, size_t count, std::span<const Buffer> buffers, std::byte* out) {
  return TAILRACE_CALL(copy_viewed, static_cast<const uint8_t*>(views), count, buffers.data(), buffers.size(), out);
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
