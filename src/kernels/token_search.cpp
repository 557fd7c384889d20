#include "kernels/token_search.h"

#include <algorithm>

#include "base/assert.h"
#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/token_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr unsigned kTokenBytes = 16;
constexpr uint32_t kLengthBits = 31;
constexpr size_t kTokenGroup = 512;  // These stay in the L1 cache while each place of the needle looks at them.

/// Writes for each token a bit for each of its 16 bytes, set if that is not `wanted`. May write three more.
HWY_INLINE void mark_misfits(const uint8_t* padded, size_t count, uint8_t wanted, uint16_t* misfits) {
  const hn::ScalableTag<uint8_t> d;
  for (size_t at = 0; at < count * kTokenBytes; at += hn::Lanes(d)) {
    const uint64_t bits = hn::BitsFromMask(d, hn::LoadU(d, padded + at) != hn::Set(d, wanted));
    std::memcpy(misfits + at / kTokenBytes, &bits, hn::MaxLanes(d) / 8);
  }
}

/// For at most kTokenGroup tokens.
HWY_INLINE void make_group_steps(const uint8_t* padded, const uint8_t* HWY_RESTRICT lengths, size_t count,
                                 std::string_view needle, uint32_t ended_places, uint32_t* HWY_RESTRICT steps) {
  std::fill_n(steps, count, 0);
  for (size_t place = 0; place < needle.size(); ++place) {
    uint16_t misfits[kTokenGroup];
    mark_misfits(padded, count, needle[place], misfits);
    // With the token's last byte at the top, which drops the padding, each byte contradicts the places that would put
    // it at this one. For "cde" and place 1, which wants 'c', the misfits from the last byte back are 1 1 0. Moved to
    // start at place 1, they rule out that the token ends at place 1 or 2, and allow that it ends at place 3.
    for (size_t i = 0; i < count; ++i) steps[i] |= uint32_t{misfits[i]} << (32 - lengths[i]) >> place;
  }
  for (size_t i = 0; i < count; ++i) {
    const uint32_t ended_before = ended_places >> lengths[i];
    steps[i] = ((steps[i] | ended_before) & ~kLengthBits) | lengths[i];
  }
}

void make_search_steps(const uint8_t* padded, const uint8_t* lengths, size_t count, std::string_view needle,
                       uint32_t ended_places, uint32_t* steps) {
  for (size_t done = 0; done < count; done += kTokenGroup) {
    const size_t in_group = std::min(kTokenGroup, count - done);
    make_group_steps(padded + done * kTokenBytes, lengths + done, in_group, needle, ended_places, steps + done);
  }
}

HWY_INLINE uint32_t take_step(uint32_t state, uint32_t step) { return state >> (step & kLengthBits) | step; }

uint32_t search_tokens(const uint32_t* HWY_RESTRICT steps, const uint16_t* HWY_RESTRICT codes, size_t count,
                       uint32_t state, uint32_t ended_places, uint64_t* HWY_RESTRICT words) {
  alignas(64) uint32_t states[TokenSearch::kMostCodes];
  // A step waits for the one before it, so several parts of the codes are walked at once. A state depends only on the
  // last few bytes, and so can be found for any part from the codes just before it.
  constexpr size_t kParts = 4;
  constexpr size_t kPartCodes = TokenSearch::kMostCodes / kParts;
  if (count == TokenSearch::kMostCodes) {
    uint32_t of_part[kParts] = {state, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    for (size_t back = TokenSearch::kLongestNeedle; back > 0; --back) {
      HWY_UNROLL(4)
      for (size_t part = 1; part < kParts; ++part) {
        of_part[part] = take_step(of_part[part], steps[codes[part * kPartCodes - back]]);
      }
    }
    HWY_UNROLL(2)
    for (size_t i = 0; i < kPartCodes; ++i) {
      HWY_UNROLL(4)
      for (size_t part = 0; part < kParts; ++part) {
        const size_t at = part * kPartCodes + i;
        states[at] = of_part[part] = take_step(of_part[part], steps[codes[at]]);
      }
    }
  } else {
    for (size_t i = 0; i < count; ++i) states[i] = state = take_step(state, steps[codes[i]]);
    std::fill(states + count, states + round_up(count, 64), UINT32_MAX);
  }

  const hn::ScalableTag<uint32_t> d;
  const auto ended = hn::Set(d, ended_places & ~kLengthBits);
  for (size_t done = 0; done < count; done += 64) {
    uint64_t word = 0;
    HWY_UNROLL(8)
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      word |= hn::BitsFromMask(d, (hn::Load(d, states + done + i) & ended) != ended) << i;
    }
    *words++ = word;
  }
  return states[count - 1];
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

TokenSearch::TokenSearch(const std::byte* padded, std::span<const uint8_t> lengths, std::string_view needle,
                         uint32_t* steps)
    : steps_(steps), ended_places_(UINT32_MAX >> (std::min(needle.size(), kLongestNeedle) - 1)) {
  needle.remove_prefix(needle.size() - std::min(needle.size(), kLongestNeedle));
  TAILRACE_CALL(make_search_steps, reinterpret_cast<const uint8_t*>(padded), lengths.data(), lengths.size(), needle,
                ended_places_, steps);
}

void TokenSearch::mark_ends(std::span<const uint16_t> codes, uint64_t* words) {
  TAILRACE_ASSERT(!codes.empty() && codes.size() <= kMostCodes);
  state_ = TAILRACE_CALL(search_tokens, steps_, codes.data(), codes.size(), state_, ended_places_, words);
}

}  // namespace tailrace::kernels
#endif
