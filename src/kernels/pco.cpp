#include "kernels/pco.h"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "base/numbers.h"
#include "kernels/float_order.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pco.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {

/// The next bits of a stream, for tANS steps. Where the next load comes from is known a refill ahead, so that a step
/// never waits for memory other than its table.
class AnsReader {
 public:
  AnsReader(const std::byte* bytes, uint64_t position)
      : next_(bytes + position / 8 + 7),
        bits_(load<uint64_t>(bytes + position / 8) >> position % 8),
        count_(56 - position % 8) {}

  /// Afterwards there are at least 56 bits, which is enough for four steps.
  HWY_INLINE void refill() {
    bits_ |= load<uint64_t>(next_) << (count_ & 63);
    next_ += (~count_ & 63) / 8;
    count_ |= 56;
  }

  /// Moves `state` on, and returns the AnsState that it was. Its low byte is a count of bits, and shifts ignore the
  /// rest.
  HWY_INLINE uint64_t step(const AnsState* table, uint64_t& state) {
    const auto entry = load<uint64_t>(table + state);
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
    const uint64_t taken = _bzhi_u64(bits_, entry);  // g++ does not see that the count needs no mask.
#else
    const uint64_t taken = bits_ & ((uint64_t{1} << (entry & 63)) - 1);
#endif
    state = (static_cast<uint32_t>(entry) >> 16) + taken;
    bits_ >>= entry & 63;
    count_ -= entry;
    return entry;
  }

  uint64_t position(const std::byte* bytes) const { return 8 * (next_ - bytes) - (count_ & 63); }

 private:
  const std::byte* next_;
  uint64_t bits_;
  uint64_t count_;  // Only its low six bits mean anything.
};

/// Writes the AnsState of each value, taking the four interleaved states in turn.
uint64_t walk_states(const AnsState* table, AnsStates& states, const std::byte* bytes, uint64_t position, size_t count,
                     uint64_t* HWY_RESTRICT steps) {
  AnsReader reader(bytes, position);
  AnsStates lanes = states;
  for (const uint64_t* end = steps + count / 4 * 4; steps != end; steps += 4) {
    reader.refill();
    HWY_UNROLL(4)
    for (size_t lane = 0; lane < 4; ++lane) {
      steps[lane] = reader.step(table, lanes[lane]);
      HWY_FENCE;  // Keeps the stores scalar: gathering them in a vector would cost more than it saves.
    }
  }
  states = lanes;
  reader.refill();
  for (size_t lane = 0; lane < count % 4; ++lane) steps[lane] = reader.step(table, states[lane]);
  return reader.position(bytes);
}

/// Reads a field of its own width for each lane, and moves `position` past them. Together they lie within one vector's
/// length, so that they are picked from two loads by permutation, and nothing is gathered.
template <class D>
HWY_INLINE hn::Vec<D> take_fields(D d, hn::Vec<D> widths, const std::byte* bytes, uint64_t& position) {
  using Word = hn::TFromD<D>;
  constexpr Word kWordBits = 8 * sizeof(Word);
  const hn::Repartition<uint8_t, D> byte_tag;
  const auto* first = reinterpret_cast<const uint8_t*>(bytes) + position / 8;
  const auto ends = running_sums(d, widths);
  const auto starts = ends - widths + hn::Set(d, position % 8);
  position += hn::GetLane(broadcast_last(d, ends));

  const auto word = hn::IndicesFromVec(d, hn::ShiftRight<std::countr_zero(kWordBits)>(starts));
  const auto low = hn::TableLookupLanes(hn::BitCast(d, hn::LoadU(byte_tag, first)), word);
  const auto high = hn::TableLookupLanes(hn::BitCast(d, hn::LoadU(byte_tag, first + sizeof(Word))), word);
  const auto last_bit = hn::Set(d, kWordBits - 1);
  const auto fields = (low >> (starts & last_bit)) | ((high + high) << hn::AndNot(starts, last_bit));
  const auto excess = hn::Set(d, ~Word{0}) << (widths & last_bit);
  return hn::AndNot(hn::IfThenZeroElse(widths == hn::Set(d, kWordBits), excess), fields);
}

/// With one bin there are no tANS bits, and the offsets are plain bit-packing.
template <class Word>
uint64_t decode_single_bin(const AnsTable& table, const std::byte* bytes, uint64_t position, size_t count,
                           Word* HWY_RESTRICT out) {
  const hn::ScalableTag<Word> d;
  const unsigned bits = table.states->offset_bits;
  const uint64_t end = position + count * bits;
  const auto lower = hn::Set(d, static_cast<Word>(table.base + table.states->lower));
  const auto widths = hn::Set(d, bits);
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::StoreU(bits == 0 ? lower : lower + take_fields(d, widths, bytes, position), d, out + i);
  }
  return end;
}

template <class Word>
uint64_t decode_residuals(const AnsTable& table, AnsStates& states, const std::byte* bytes, uint64_t position,
                          size_t count, Word* HWY_RESTRICT out) {
  if (table.state_count == 1) return decode_single_bin(table, bytes, position, count, out);
  const hn::ScalableTag<Word> d;
  const size_t lanes = hn::Lanes(d);
  HWY_ALIGN_MAX uint64_t steps[kPcoBatchValues];
  position = walk_states(table.states, states, bytes, position, count, steps);
  std::fill(steps + count, steps + round_up(count, lanes), 0);  // These take no bits.

  const auto base = hn::Set(d, static_cast<Word>(table.base));
  const bool has_offsets = table.has_offsets;
  const uint64_t* lowers = table.lowers;
  for (size_t i = 0; i < count; i += lanes) {
    hn::Vec<decltype(d)> head;
    hn::Vec<decltype(d)> lower;
    if constexpr (sizeof(Word) == 4) {
      hn::LoadInterleaved2(d, reinterpret_cast<const Word*>(steps + i), head, lower);
    } else {
      head = hn::Load(d, steps + i);
      lower = hn::ShiftRight<32>(head);
      if (lowers) lower = hn::GatherIndex(d, lowers, hn::BitCast(hn::RebindToSigned<decltype(d)>(), lower));
    }
    if (has_offsets) lower = lower + take_fields(d, hn::ShiftRight<8>(head) & hn::Set(d, 0xFF), bytes, position);
    hn::StoreU(base + lower, d, out + i);
  }
  return position;
}

template <class Word>
Word undo_differences(Word* values, size_t count, Word start) {
  const hn::ScalableTag<Word> d;
  auto carry = hn::Set(d, start);
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto differences = hn::LoadU(d, values + i);
    const auto sums = running_sums(d, differences);
    hn::StoreU(sums - differences + carry, d, values + i);
    carry = carry + broadcast_last(d, sums);
  }
  return hn::GetLane(carry);
}

template <class U, class Word>
void join_integers_as(const PcoLatents<Word> latents, Word base, Word flip, U* HWY_RESTRICT out) {
  if (!latents.secondary) {
    for (size_t i = 0; i < latents.count; ++i) out[i] = static_cast<U>(latents.primary[i] ^ flip);
    return;
  }
  for (size_t i = 0; i < latents.count; ++i) {
    out[i] = static_cast<U>((latents.primary[i] * base + latents.secondary[i]) ^ flip);
  }
}

template <class Word>
void join_integers(const PcoLatents<Word>& latents, Word base, Word flip, void* out) {
  if constexpr (sizeof(Word) == 4) {
    if (latents.width == 2) return join_integers_as(latents, base, flip, static_cast<uint16_t*>(out));
  }
  join_integers_as(latents, base, flip, static_cast<Word*>(out));
}

template <class U, class Word>
void join_float_parts_as(const PcoLatents<Word> latents, unsigned low_bit_count, U* HWY_RESTRICT out) {
  if (!latents.secondary) {
    for (size_t i = 0; i < latents.count; ++i) out[i] = float_of_order(static_cast<U>(latents.primary[i]));
    return;
  }
  const auto least_positive = static_cast<U>(kSignBit<U> >> low_bit_count);
  const auto greatest_low = static_cast<U>(low_bits(low_bit_count));
  for (size_t i = 0; i < latents.count; ++i) {
    const auto high = static_cast<U>(latents.primary[i]);
    const Word low = high >= least_positive ? latents.secondary[i] : greatest_low - latents.secondary[i];
    out[i] = float_of_order(static_cast<U>((Word{high} << low_bit_count) + low));
  }
}

template <class Word>
void join_float_parts(const PcoLatents<Word>& latents, unsigned low_bit_count, void* out) {
  if constexpr (sizeof(Word) == 4) {
    if (latents.width == 2) return join_float_parts_as(latents, low_bit_count, static_cast<uint16_t*>(out));
  }
  join_float_parts_as(latents, low_bit_count, static_cast<Word*>(out));
}

template <class Word>
void join_float_multiples(const PcoLatents<Word>& latents, Word base_bits, void* out) {
  using Float = std::conditional_t<sizeof(Word) == 4, float, double>;
  constexpr Word kExact = Word{1} << std::numeric_limits<Float>::digits;
  const hn::ScalableTag<Word> d;
  const hn::RebindToSigned<decltype(d)> signed_tag;
  const hn::RebindToFloat<decltype(d)> float_tag;
  const auto sign_bit = hn::Set(d, kSignBit<Word>);
  const auto base = hn::Set(float_tag, std::bit_cast<Float>(base_bits));
  const auto exact = hn::Set(d, kExact);
  const auto beyond_exact = hn::Set(d, std::bit_cast<Word>(static_cast<Float>(kExact)) - kExact);
  const auto sign_mask = [&](auto bits)
                             HWY_ATTR { return hn::BitCast(d, hn::BroadcastSignBit(hn::BitCast(signed_tag, bits))); };

  for (size_t i = 0; i < latents.count; i += hn::Lanes(d)) {
    const auto multiple = hn::LoadU(d, latents.primary + i) ^ sign_bit;
    const auto magnitude = multiple ^ sign_mask(multiple);
    // Past the integers that a float holds exactly, each step of the latent is the next float.
    const auto converted = hn::BitCast(d, hn::ConvertTo(float_tag, hn::BitCast(signed_tag, magnitude)));
    const auto whole = hn::IfThenElse(magnitude < exact, converted, magnitude + beyond_exact) ^ (multiple & sign_bit);
    const auto product = hn::BitCast(d, hn::BitCast(float_tag, whole) * base);

    const auto order = ((product ^ (sign_mask(product) | sign_bit)) + hn::LoadU(d, latents.secondary + i)) ^ sign_bit;
    hn::StoreN(order ^ (hn::Not(sign_mask(order)) | sign_bit), d, static_cast<Word*>(out) + i, latents.count - i);
  }
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

template <class Word>
uint64_t decode_residuals(const AnsTable& table, AnsStates& states, const std::byte* bytes, uint64_t position,
                          size_t count, Word* out) {
  return TAILRACE_CALL(decode_residuals<Word>, table, states, bytes, position, count, out);
}

template <class Word>
Word undo_differences(Word* values, size_t count, Word start) {
  return TAILRACE_CALL(undo_differences<Word>, values, count, start);
}

template <class Word>
void join_integers(const PcoLatents<Word>& latents, Word base, Word flip, void* out) {
  TAILRACE_CALL(join_integers<Word>, latents, base, flip, out);
}

template <class Word>
void join_float_parts(const PcoLatents<Word>& latents, unsigned low_bits, void* out) {
  TAILRACE_CALL(join_float_parts<Word>, latents, low_bits, out);
}

template <class Word>
void join_float_multiples(const PcoLatents<Word>& latents, Word base_bits, void* out) {
  TAILRACE_CALL(join_float_multiples<Word>, latents, base_bits, out);
}

template uint64_t decode_residuals(const AnsTable&, AnsStates&, const std::byte*, uint64_t, size_t, uint32_t*);
template uint64_t decode_residuals(const AnsTable&, AnsStates&, const std::byte*, uint64_t, size_t, uint64_t*);
template uint32_t undo_differences(uint32_t*, size_t, uint32_t);
template uint64_t undo_differences(uint64_t*, size_t, uint64_t);
template void join_integers(const PcoLatents<uint32_t>&, uint32_t, uint32_t, void*);
template void join_integers(const PcoLatents<uint64_t>&, uint64_t, uint64_t, void*);
template void join_float_parts(const PcoLatents<uint32_t>&, unsigned, void*);
template void join_float_parts(const PcoLatents<uint64_t>&, unsigned, void*);
template void join_float_multiples(const PcoLatents<uint32_t>&, uint32_t, void*);
template void join_float_multiples(const PcoLatents<uint64_t>&, uint64_t, void*);

}  // namespace tailrace::kernels
#endif
