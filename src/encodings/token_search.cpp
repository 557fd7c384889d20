#include "encodings/token_search.h"

#include <array>

namespace tailrace {
namespace {

constexpr size_t kMaskBits = 16;

/// Only this many bytes on each side of a cut are compared. More would rule out little else.
constexpr unsigned kComparedBytes = 4;

}  // namespace

TokenSearch::TokenSearch(const std::byte* padded, std::span<const uint8_t> lengths, std::string_view run)
    : ends_(lengths.size()), starts_(lengths.size()) {
  run = run.substr(0, kMaskBits);  // What holds the run holds its start.
  const auto inside = static_cast<uint32_t>(low_bits(run.size()));

  // Bit kComparedBytes + j says that a byte suits place j. Any byte suits the places before and after the run.
  std::array<uint32_t, 256> suits{};
  suits.fill(~(inside << kComparedBytes));
  for (size_t j = 0; j < run.size(); ++j) suits[static_cast<uint8_t>(run[j])] |= 1U << (kComparedBytes + j);

  // One cut is enough to find an occurrence, and those at its edges would also find every common word in it. So only
  // the token over the middle byte counts: its end or, if it reaches to the end of the run, its start.
  const auto past_middle = static_cast<unsigned>((run.size() + 1) / 2);
  const auto late_cuts = static_cast<uint32_t>(~low_bits(past_middle));

  for (size_t code = 0; code < lengths.size(); ++code) {
    const auto* token = reinterpret_cast<const uint8_t*>(padded) + 16 * code;
    const unsigned length = lengths[code];
    uint32_t starts = inside & (late_cuts | ~(inside >> length));
    uint32_t ends = inside & low_bits(past_middle + length);
    for (unsigned k = 0; k < kComparedBytes; ++k) {
      const unsigned i = std::min(k, length - 1);  // A short token repeats a step, which costs less than a branch.
      starts &= suits[token[i]] >> (kComparedBytes + i);
      ends &= suits[token[length - 1 - i]] >> (kComparedBytes - 1 - i);
    }
    const std::string_view text(reinterpret_cast<const char*>(token), length);
    const bool holds_run = length >= run.size() && text.find(run) != text.npos;
    starts_[code] = (starts & ~1U) | (holds_run ? 1U : 0U);
    ends_[code] = ends | 1U;
  }
}

void TokenSearch::find(std::span<const uint16_t> codes, uint64_t position, Vector<uint64_t>& suspects) {
  constexpr size_t kGroup = 16;
  const uint16_t* ends = ends_.data();
  const uint16_t* starts = starts_.data();
  const auto look_at_each = [&](size_t begin, size_t end) {
    uint64_t* next = suspects.room_for(end - begin);
    for (size_t i = begin; i < end; ++i) {
      *next = position + i;
      next += ((i == 0 ? last_ends_ : ends[codes[i - 1]]) & starts[codes[i]]) != 0 ? 1 : 0;
    }
    suspects.resize(next - suspects.data());
  };
  if (codes.empty()) return;

  look_at_each(0, 1);
  size_t begin = 1;
  // Few groups have a suspect, so one branch serves a whole group.
  for (; begin + kGroup <= codes.size(); begin += kGroup) {
    const uint16_t* group = &codes[begin - 1];
    unsigned common = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < kGroup; ++i) common |= ends[group[i]] & starts[group[i + 1]];
    if (common != 0) look_at_each(begin, begin + kGroup);
  }
  look_at_each(begin, codes.size());
  last_ends_ = ends[codes.back()];
}

}  // namespace tailrace
