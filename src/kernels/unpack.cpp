#include "kernels/unpack.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/unpack.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Eight values fill whole bytes at any width.
constexpr size_t kGroup = 8;

/// The `Word` at `offset`, which may reach past the end. Bytes there count as zero.
template <class Word>
HWY_INLINE Word load_within(ByteSpan bytes, size_t offset) {
  if (HWY_LIKELY(offset + sizeof(Word) <= bytes.size())) return load<Word>(bytes.data() + offset);
  Word word = 0;
  copy_bytes(&word, bytes.data() + offset, bytes.size() - offset);
  return word;
}

HWY_INLINE uint64_t packed_value(ByteSpan bytes, unsigned bits, size_t index) {
  const size_t bit = index * bits;
  if (bits <= 56) return load_within<uint64_t>(bytes, bit / 8) >> (bit % 8) & low_bits(bits);
  return static_cast<uint64_t>(load_within<Uint128>(bytes, bit / 8) >> (bit % 8)) & low_bits(bits);
}

#if HWY_MAX_BYTES >= 32

/// A value of up to this many bits lies within four bytes, wherever it starts.
constexpr unsigned kMostVectorBits = 25;

/// How to unpack a group, whose values 0 to 3 are loaded to one half of a vector and 4 to 7 to the other. At 11 bits,
/// the second half is loaded from byte 5. Value 5 starts at bit 55, which is bit 7 of byte 6, so its lane takes the
/// bytes 1 to 4 of that half, and is shifted by 7.
struct GroupShuffle {
  uint8_t bytes[4 * kGroup];
  uint32_t shifts[kGroup];
};

constexpr auto kGroupShuffles = [] {
  std::array<GroupShuffle, kMostVectorBits + 1> shuffles{};
  for (unsigned bits = 0; bits <= kMostVectorBits; ++bits) {
    for (unsigned lane = 0; lane < kGroup; ++lane) {
      const unsigned first_byte = lane * bits / 8 - (lane < 4 ? 0 : bits / 2);
      for (unsigned byte = 0; byte < 4; ++byte) shuffles[bits].bytes[4 * lane + byte] = first_byte + byte;
      shuffles[bits].shifts[lane] = lane * bits % 8;
    }
  }
  return shuffles;
}();

/// Unpacks whole groups from byte `at` on, until `count` values are done or the next group would leave the bytes or
/// the `room` at `out`. Returns how many values it has written.
HWY_INLINE size_t unpack_groups(ByteSpan bytes, size_t at, unsigned bits, size_t count, size_t room, uint32_t* out) {
  if (bits > kMostVectorBits) return 0;
  const hn::FixedTag<uint32_t, kGroup> d;
  const hn::Repartition<uint8_t, decltype(d)> d8;
  const hn::Half<decltype(d8)> half;
  const auto order = hn::LoadU(d8, kGroupShuffles[bits].bytes);
  const auto shifts = hn::LoadU(d, kGroupShuffles[bits].shifts);
  const auto mask = hn::Set(d, low_bits(bits));
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  const size_t end = std::min(count, room / kGroup * kGroup);
  size_t done = 0;
  for (; done < end && at + 32 <= bytes.size(); done += kGroup, at += bits) {
    const auto halves = hn::Combine(d8, hn::LoadU(half, data + at + bits / 2), hn::LoadU(half, data + at));
    hn::StoreU((hn::BitCast(d, hn::TableLookupBytes(halves, order)) >> shifts) & mask, d, out + done);
  }
  return done;
}

#else

// Without shifts that differ by lane, plain loads are as quick.
HWY_INLINE size_t unpack_groups(ByteSpan, size_t, unsigned, size_t, size_t, uint32_t*) { return 0; }

#endif

/// Unpacks `count` values of up to 32 bits, from number `first` on. It may write as many as there is `room` for.
HWY_INLINE void unpack(ByteSpan bytes, unsigned bits, size_t first, size_t count, size_t room, uint32_t* out) {
  size_t done = 0;
  for (; done < count && (first + done) % kGroup != 0; ++done) out[done] = packed_value(bytes, bits, first + done);
  done += unpack_groups(bytes, (first + done) / kGroup * bits, bits, count - done, room - done, out + done);
  for (; done < count; ++done) out[done] = packed_value(bytes, bits, first + done);
}

HWY_INLINE void repeat(uint32_t value, size_t count, size_t room, uint32_t* out) {
  const hn::ScalableTag<uint32_t> d;
  const size_t lanes = hn::Lanes(d);
  const size_t end = std::min(count, room / lanes * lanes);
  size_t done = 0;
  for (; done < end; done += lanes) hn::StoreU(hn::Set(d, value), d, out + done);
  for (; done < count; ++done) out[done] = value;
}

void read_hybrid(ByteSpan bytes, unsigned bits, std::span<const HybridRun> runs, uint32_t first,
                 std::span<uint32_t> out) {
  const HybridRun* run = std::to_address(std::ranges::upper_bound(runs, first, {}, &HybridRun::end));
  size_t skipped = first - (run == runs.data() ? 0 : run[-1].end);
  for (size_t done = 0; done < out.size(); ++run, skipped = 0) {
    const size_t room = out.size() - done;
    const size_t count = std::min<size_t>(room, run->end - first - done);
    if (run->content >= HybridRun::kPacked) {
      unpack(bytes.subspan(run->content - HybridRun::kPacked), bits, skipped, count, room, out.data() + done);
    } else {
      repeat(run->content, count, room, out.data() + done);
    }
    done += count;
  }
}

void read_hybrid_bits(ByteSpan bytes, std::span<const HybridRun> runs, uint8_t* out) {
  // Up to 7 bits of an unfinished byte are held, so a word has room for 7 more bytes.
  constexpr uint32_t kStepBits = 56;
  uint64_t held = 0;
  unsigned held_bits = 0;
  const auto append = [&](uint64_t bits, unsigned count) {
    held |= (bits & ((uint64_t{1} << count) - 1)) << held_bits;
    held_bits += count;
    store(out, held);
    out += held_bits / 8;
    held >>= held_bits / 8 * 8;
    held_bits %= 8;
  };
  uint32_t done = 0;
  for (const HybridRun run : runs) {
    if (run.content >= HybridRun::kPacked) {
      for (size_t at = run.content - HybridRun::kPacked; done < run.end; done += kStepBits, at += kStepBits / 8) {
        append(load_within<uint64_t>(bytes, at), std::min(kStepBits, run.end - done));
      }
    } else {
      const uint64_t bits = run.content != 0 ? ~uint64_t{0} : 0;
      for (; done < run.end; done += kStepBits) append(bits, std::min(kStepBits, run.end - done));
    }
    done = run.end;
  }
}

template <class U>
void add_packed_deltas(ByteSpan bytes, unsigned bits, U least, size_t count, U* out) {
  U value = out[-1];
  if (bits > 32) {
    for (size_t i = 0; i < count; ++i) out[i] = value += least + static_cast<U>(packed_value(bytes, bits, i));
    return;
  }
  constexpr size_t kStep = 256;
  uint32_t deltas[kStep];
  for (size_t done = 0; done < count; done += kStep) {
    const size_t in_step = std::min(kStep, count - done);
    unpack(bytes, bits, done, in_step, kStep, deltas);
    HWY_UNROLL(4)
    for (size_t i = 0; i < in_step; ++i) out[done + i] = value += least + deltas[i];
  }
}

void join_streams(const uint8_t* HWY_RESTRICT streams, size_t count, size_t width, uint8_t* HWY_RESTRICT out) {
  const hn::ScalableTag<uint8_t> d;
  const size_t lanes = hn::Lanes(d);
  size_t done = 0;
  const auto stream = [&](size_t byte) { return hn::LoadU(d, streams + byte * count + done); };
  for (; width == 4 && done + lanes <= count; done += lanes) {
    hn::StoreInterleaved4(stream(0), stream(1), stream(2), stream(3), d, out + 4 * done);
  }
  for (; width == 8 && done + lanes <= count; done += lanes) {
    // The low and the high halves of the values are joined first, and then interleaved.
    const hn::ScalableTag<uint32_t> d32;
    alignas(64) uint32_t halves[2][hn::MaxLanes(d)];
    hn::StoreInterleaved4(stream(0), stream(1), stream(2), stream(3), d, reinterpret_cast<uint8_t*>(halves[0]));
    hn::StoreInterleaved4(stream(4), stream(5), stream(6), stream(7), d, reinterpret_cast<uint8_t*>(halves[1]));
    for (size_t i = 0; i < lanes; i += hn::Lanes(d32)) {
      hn::StoreInterleaved2(hn::Load(d32, halves[0] + i), hn::Load(d32, halves[1] + i), d32,
                            reinterpret_cast<uint32_t*>(out + 8 * (done + i)));
    }
  }
  for (; done < count; ++done) {
    for (size_t byte = 0; byte < width; ++byte) out[done * width + byte] = streams[byte * count + done];
  }
}

/// A value never lies before its place, so going forwards overwrites none that is still to be moved.
template <size_t kWidth>
void expand_in_place(std::byte* values, BitView valid, size_t value_count) {
  using Value = std::array<std::byte, kWidth>;
  const size_t size = valid.size();
  size_t next = size - value_count;
  for (size_t begin = 0; begin < next && next < size; begin += 64) {
    uint64_t word = valid.word_at(begin);
    const size_t end = std::min(begin + 64, size);
    size_t place = begin;
    if constexpr (kWidth == 4 || kWidth == 8) {
      using U = hwy::UnsignedFromSize<kWidth>;
      const hn::ScalableTag<U> d;
      const size_t lanes = hn::Lanes(d);
      auto* typed = reinterpret_cast<U*>(values);
      for (; place + lanes <= end && next + lanes <= size; place += lanes, word >>= lanes) {
        const uint64_t bits = word & low_bits(lanes);
        const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
        hn::StoreU(hn::Expand(hn::LoadU(d, typed + next), mask), d, typed + place);
        next += hwy::PopCount(bits);
      }
    }
    for (; place < end; ++place, word >>= 1) {
      store(values + place * kWidth, word & 1 ? load<Value>(values + next * kWidth) : Value{});
      next += word & 1;
    }
    if (next == size) std::memset(values + end * kWidth, 0, (size - end) * kWidth);
  }
}

/// The bits under the mask, moved together: 0b1010'0110 under 0b1100'1100 gives 0b1001.
HWY_INLINE uint64_t extract_word(uint64_t bits, uint64_t mask) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return _pext_u64(bits, mask);
#else
  uint64_t extracted = 0;
  for (unsigned count = 0; mask != 0; mask &= mask - 1) extracted |= (bits >> std::countr_zero(mask) & 1) << count++;
  return extracted;
#endif
}

void extract_bits(const uint64_t* bits, std::span<const uint64_t> mask, uint64_t* out) {
  Uint128 held = 0;
  size_t count = 0;
  for (size_t i = 0; i < mask.size(); ++i) {
    const size_t added = hwy::PopCount(mask[i]);
    held |= Uint128{extract_word(bits[i], mask[i])} << (count % 64);
    out[count / 64] = static_cast<uint64_t>(held);
    if (count % 64 + added >= 64) held >>= 64;
    count += added;
  }
  out[count / 64] = static_cast<uint64_t>(held);
}

void rank_marks(std::span<const uint64_t> marks, const uint64_t* counted, uint32_t* out) {
  uint32_t before = 0;
  for (size_t i = 0; i < marks.size(); ++i) {
    for (uint64_t word = marks[i]; word != 0; word &= word - 1) {
      const uint64_t below_lowest = ~word & (word - 1);  // 0b10100 gives 0b00011.
      *out++ = before + hwy::PopCount(counted[i] & below_lowest);
    }
    before += hwy::PopCount(counted[i]);
  }
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void read_hybrid(ByteSpan bytes, unsigned bits, std::span<const HybridRun> runs, uint32_t first,
                 std::span<uint32_t> out) {
  TAILRACE_CALL(read_hybrid, bytes, bits, runs, first, out);
}

void read_hybrid_bits(ByteSpan bytes, std::span<const HybridRun> runs, uint64_t* words) {
  TAILRACE_CALL(read_hybrid_bits, bytes, runs, reinterpret_cast<uint8_t*>(words));
}

void add_packed_deltas(ByteSpan bytes, unsigned bits, uint64_t least, size_t count, unsigned width, void* out) {
  if (width == 8)
    return TAILRACE_CALL(add_packed_deltas<uint64_t>, bytes, bits, least, count, static_cast<uint64_t*>(out));
  TAILRACE_CALL(add_packed_deltas<uint32_t>, bytes, bits, static_cast<uint32_t>(least), count,
                static_cast<uint32_t*>(out));
}

void join_streams(const void* streams, size_t count, unsigned width, void* out) {
  TAILRACE_CALL(join_streams, static_cast<const uint8_t*>(streams), count, width, static_cast<uint8_t*>(out));
}

void expand_in_place(void* values, unsigned width, BitView valid, size_t value_count) {
  auto* bytes = static_cast<std::byte*>(values);
  if (value_count == 0) return void(std::memset(bytes, 0, valid.size() * width));
  if (width == 16) return TAILRACE_CALL(expand_in_place<16>, bytes, valid, value_count);
  if (width == 32) return TAILRACE_CALL(expand_in_place<32>, bytes, valid, value_count);
  visit_unsigned(width, [&]<class U>() { TAILRACE_CALL(expand_in_place<sizeof(U)>, bytes, valid, value_count); });
}

void extract_bits(const uint64_t* bits, std::span<const uint64_t> mask, uint64_t* out) {
  TAILRACE_CALL(extract_bits, bits, mask, out);
}

void rank_marks(std::span<const uint64_t> marks, const uint64_t* counted, uint32_t* out) {
  TAILRACE_CALL(rank_marks, marks, counted, out);
}

}  // namespace tailrace::kernels
#endif
