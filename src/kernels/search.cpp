#include "kernels/search.h"

#include <algorithm>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/search.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

size_t find_bytes(std::string_view text, std::string_view needle) {
  const hn::ScalableTag<uint8_t> d;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const size_t middle = needle.size() / 2;
  const size_t last = needle.size() - 1;
  const auto first_byte = hn::Set(d, static_cast<uint8_t>(needle.front()));
  const auto middle_byte = hn::Set(d, static_cast<uint8_t>(needle[middle]));
  const auto last_byte = hn::Set(d, static_cast<uint8_t>(needle.back()));

  // Three bytes of the needle rule out nearly every place, even in prose, before anything is compared in full.
  size_t start = 0;
  for (; start + last + hn::Lanes(d) <= text.size(); start += hn::Lanes(d)) {
    const uint8_t* at = bytes + start;
    const auto ends_agree = hn::And(hn::LoadU(d, at) == first_byte, hn::LoadU(d, at + last) == last_byte);
    uint64_t places = hn::BitsFromMask(d, hn::And(ends_agree, hn::LoadU(d, at + middle) == middle_byte));
    for (; places != 0; places &= places - 1) {
      const size_t place = start + std::countr_zero(places);
      if (std::memcmp(bytes + place, needle.data(), needle.size()) == 0) return place;
    }
  }
  return text.find(needle, start);
}

void mark_bytes(std::string_view text, std::array<char, 4> wanted, uint64_t* words) {
  const hn::ScalableTag<uint8_t> d;
  const auto is = [&](auto bytes, size_t which) { return bytes == hn::Set(d, static_cast<uint8_t>(wanted[which])); };
  for (; text.size() >= 64; text.remove_prefix(64)) {
    uint64_t word = 0;
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      const auto bytes = hn::LoadU(d, reinterpret_cast<const uint8_t*>(text.data()) + i);
      word |= hn::BitsFromMask(d, hn::Or(hn::Or(is(bytes, 0), is(bytes, 1)), hn::Or(is(bytes, 2), is(bytes, 3)))) << i;
    }
    *words++ = word;
  }
  if (text.empty()) return;
  *words = 0;
  for (size_t i = 0; i < text.size(); ++i) *words |= uint64_t{std::ranges::count(wanted, text[i]) != 0} << i;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

size_t find_bytes(std::string_view text, std::string_view needle) { return TAILRACE_CALL(find_bytes, text, needle); }

void mark_bytes(std::string_view text, std::array<char, 4> wanted, uint64_t* words) {
  TAILRACE_CALL(mark_bytes, text, wanted, words);
}

}  // namespace tailrace::kernels
#endif
