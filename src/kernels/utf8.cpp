// Validating UTF-8 by the method of Keiser and Lemire (2021). Nearly every fault shows in two neighbouring bytes, and
// indeed in three of their four halves. Each half is looked up in a table of the faults that it could be part of, and
// a fault that all three name is there. In ED A0, the halves E, D and A all name the surrogate. In ED 9F, which is
// sound, the 9 does not, and the one fault that E and 9 share needs a 0 between them.
#include "kernels/utf8.h"

#include <algorithm>
#include <array>

#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/utf8.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// A set of the 16 values of half a byte.
constexpr uint16_t halves(unsigned first, unsigned last) { return low_bits(last + 1) & ~low_bits(first); }

constexpr uint16_t kAny = halves(0, 0xF);
constexpr uint16_t kContinuation = halves(8, 0xB);

/// For each fault: the first byte's high half, its low half, and the second byte's high half.
constexpr std::array<uint16_t, 3> kFaults[8] = {
    {halves(0xC, 0xF), kAny, kAny ^ kContinuation},                   // A leading byte without a continuation.
    {halves(0, 7), kAny, kContinuation},                              // A continuation after ASCII.
    {halves(0xC, 0xC), halves(0, 1), kAny},                           // Two bytes where one would do.
    {halves(0xE, 0xE), halves(0, 0), halves(8, 9)},                   // Three where two would.
    {halves(0xE, 0xE), halves(0xD, 0xD), halves(0xA, 0xB)},           // A surrogate.
    {halves(0xF, 0xF), halves(0, 0) | halves(5, 0xF), halves(8, 8)},  // Four where three would, or above U+10FFFF.
    {halves(0xF, 0xF), halves(4, 0xF), halves(9, 0xB)},               // The rest of those above U+10FFFF.
    {kContinuation, kAny, kContinuation},  // Two continuations, which a third or fourth byte must have instead.
};

constexpr auto kFaultsByHalf = [] {
  std::array<std::array<uint8_t, 16>, 3> tables{};
  for (size_t half = 0; half < 3; ++half) {
    for (unsigned value = 0; value < 16; ++value) {
      for (unsigned fault = 0; fault < 8; ++fault) tables[half][value] |= (kFaults[fault][half] >> value & 1) << fault;
    }
  }
  return tables;
}();

/// A character's last byte is at most this far from its first.
constexpr size_t kLookBack = 3;

using ByteTag = hn::ScalableTag<uint8_t>;

/// Zero in each lane whose byte may follow those before it, which must be readable.
HWY_INLINE hn::Vec<ByteTag> faults_at(const uint8_t* at) {
  const ByteTag d;
  const auto look_up = [&](size_t half, hn::Vec<ByteTag> values) HWY_ATTR {
    return hn::TableLookupBytes(hn::LoadDup128(d, kFaultsByHalf[half].data()), values);
  };
  const auto before = hn::LoadU(d, at - 1);
  const auto of_pairs = look_up(0, hn::ShiftRight<4>(before)) & look_up(1, before & hn::Set(d, 0x0F)) &
                        look_up(2, hn::ShiftRight<4>(hn::LoadU(d, at)));
  // The top bit is left set two bytes after 0xE0 or more, and three after 0xF0 or more.
  const auto is_third = hn::SaturatedSub(hn::LoadU(d, at - 2), hn::Set(d, 0xE0 - 0x80));
  const auto is_fourth = hn::SaturatedSub(hn::LoadU(d, at - 3), hn::Set(d, 0xF0 - 0x80));
  return of_pairs ^ ((is_third | is_fourth) & hn::Set(d, 0x80));
}

/// As faults_at() for the vector at `position`, with zeros before and after the text.
HWY_INLINE hn::Vec<ByteTag> faults_near_edge(const uint8_t* text, size_t size, size_t position) {
  uint8_t padded[kLookBack + hn::MaxLanes(ByteTag())] = {};
  const size_t before = std::min(position, kLookBack);
  std::memcpy(padded + kLookBack - before, text + position - before,
              before + std::min(size - position, hn::Lanes(ByteTag())));
  return faults_at(padded + kLookBack);
}

bool is_utf8(const uint8_t* text, size_t size) {
  const ByteTag d;
  const size_t lanes = hn::Lanes(d);
  const auto is_ascii = [&](hn::Vec<ByteTag> bytes)
                            HWY_ATTR { return hn::AllFalse(d, hn::TestBit(bytes, hn::Set(d, 0x80))); };
  if (size <= lanes && is_ascii(hn::LoadN(d, text, size))) return true;

  auto faults = faults_near_edge(text, size, 0);
  size_t done = lanes;
  for (const size_t step = 4 * lanes; done + step <= size; done += step) {
    const uint8_t* const at = text + done;
    auto all = hn::LoadU(d, at - kLookBack);
    HWY_UNROLL(4)
    for (size_t i = 0; i < step; i += lanes) all = all | hn::LoadU(d, at + i);
    if (is_ascii(all)) continue;
    HWY_UNROLL(4)
    for (size_t i = 0; i < step; i += lanes) faults = faults | faults_at(at + i);
  }
  for (; done + lanes <= size; done += lanes) faults = faults | faults_at(text + done);
  // This takes in at least one zero after the text, which shows a character that is cut short.
  if (done <= size) faults = faults | faults_near_edge(text, size, done);
  return hn::AllTrue(d, faults == hn::Zero(d));
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

bool is_utf8(std::string_view text) {
  return text.empty() || TAILRACE_CALL(is_utf8, reinterpret_cast<const uint8_t*>(text.data()), text.size());
}

}  // namespace tailrace::kernels
#endif
