#include "kernels/search.h"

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

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

size_t find_bytes(std::string_view text, std::string_view needle) { return TAILRACE_CALL(find_bytes, text, needle); }

}  // namespace tailrace::kernels
#endif
