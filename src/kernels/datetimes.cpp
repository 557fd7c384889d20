#include "kernels/datetimes.h"

#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/datetimes.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

#include "kernels/digits-inl.h"

// A lane computes one datetime in doubles, which hold every number involved exactly, and moves its digits into a copy
// of this pattern.
HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
using namespace digits;

constexpr char kPattern[] = "\"0000-00-00T00:00:00.000000000  ";
constexpr uint64_t kDateEnd = 11;
constexpr uint64_t kSecondsEnd = 20;
constexpr uint64_t kMillisecondsEnd = 24;

constexpr double kNanosPerDay = 86'400e9;
constexpr double kFirstDay = -719'528;  // 0000-01-01
constexpr double kLastDay = 2'932'896;  // 9999-12-31

HWY_INLINE Words pattern_word(size_t index) { return words(load<uint64_t>(kPattern + 8 * index)); }

/// `kCount` bytes of each lane from byte `kFrom` on, moved to byte `kTo`.
template <int kFrom, int kCount, int kTo>
HWY_INLINE Words move_bytes(Words bytes) {
  return hn::ShiftLeft<8 * kTo>(hn::ShiftRight<8 * kFrom>(bytes) & words(low_bits(8 * kCount)));
}

/// Days since 1970 as numbers such as 20310704, by the steps of civil_from_days().
///
/// Years start in March, so that a leap day comes last. Then a century has 146,097 quarter-days, a year 1,461
/// quarter-days and a month 153 fifth-days, on average, and each is found by one division. For day 59, 1970-03-01:
///
///     quarter-days since the year -400   3,462,499 = 23 * 146,097 + 102,268
///     within that century                  102,271 = 70 * 1,461 + 1         The year is 2300 + 70 - 400.
///     fifth-days within that year                2 = 0 * 153 + 2            No months, and no days, since March 1.
///     the number                        19,700,301 = 1970 * 10,000 + 301
HWY_INLINE Doubles date_number(Doubles days) {
  constexpr double kDaysSinceYearMinus400 = 719'468 + 146'097;
  Doubles quarter_days = (days + doubles(kDaysSinceYearMinus400)) * doubles(4) + doubles(3);
  const Doubles century = take_multiples(quarter_days, 146'097);
  quarter_days = quotient(quarter_days, 4) * doubles(4) + doubles(3);
  const Doubles year = century * doubles(100) + take_multiples(quarter_days, 1461) - doubles(400);
  Doubles fifth_days = quotient(quarter_days, 4) * doubles(5) + doubles(2);
  const Doubles months = take_multiples(fifth_days, 153);  // Since March.
  const Doubles next_year = hn::IfThenElseZero(months >= doubles(10), doubles(10'000 - 1200));
  return year * doubles(10'000) + months * doubles(100) + next_year + quotient(fifth_days, 5) + doubles(301);
}

struct DayAndTime {
  Doubles days;
  Doubles nanoseconds;
};

/// Ticks may be too large for a double, so the days are only estimated in one, and the rest is taken in integers.
HWY_INLINE DayAndTime split_days(hn::Vec<decltype(kIntegers)> ticks, int64_t ticks_per_day) {
  const Doubles estimate = hn::ConvertTo(kDoubles, ticks) * doubles(1.0 / ticks_per_day);
  const Doubles near = hn::Floor(hn::Clamp(estimate, doubles(2 * kFirstDay), doubles(2 * kLastDay)));
  const auto rest = ticks - hn::ConvertInRangeTo(kIntegers, near) * hn::Set(kIntegers, ticks_per_day);
  Doubles of_day = hn::ConvertTo(kDoubles, rest);
  const Doubles days = near + take_multiples(of_day, ticks_per_day);
  return {days, of_day * doubles(kNanosPerDay / ticks_per_day)};
}

/// Writes whole slots, and returns where their text ends. For 09:08:07.123456789, `clock` has the digits 09080712 and
/// `last_seven` has 03456789. They are moved into the slot's words, of which `first` and `second` bring the date:
///
///     "2031-07   -04T09:0   8:07.123   456789
HWY_INLINE Words print_with_times(Words first, Words second, Doubles rest, bool is_exact, uint64_t* slots) {
  const Doubles hours = take_multiples(rest, 3600e9);
  const Doubles minutes = take_multiples(rest, 60e9);
  const Doubles hundredths = take_multiples(rest, 1e7);
  const Words clock = digits_of(low_half_of(hours * doubles(1e6) + minutes * doubles(1e4) + hundredths));
  const Words last_seven = digits_of(low_half_of(rest));
  const Words milliseconds = move_bytes<6, 2, 5>(clock) | move_bytes<1, 1, 7>(last_seven);
  const Words finer = move_bytes<2, 6, 0>(last_seven);
  hn::StoreInterleaved4(first, second | move_bytes<0, 2, 4>(clock) | move_bytes<2, 1, 7>(clock),
                        pattern_word(2) | move_bytes<3, 1, 0>(clock) | move_bytes<4, 2, 2>(clock) | milliseconds,
                        pattern_word(3) | finer, kWords, slots);
  if (!is_exact) return words(kMillisecondsEnd);
  const auto unless_zero = [](Words digits, uint64_t size) {
    return hn::IfThenZeroElse(digits == words(0), words(size));
  };
  return words(kSecondsEnd) + unless_zero(milliseconds | finer, 4) + unless_zero(finer, 3) +
         unless_zero(move_bytes<3, 3, 0>(finer), 3);
}

bool print_datetimes(std::span<const int64_t> ticks, DateTimeFormat format, char* text, Cell* cells) {
  using Detail = DateTimeFormat::Detail;
  const size_t slot_bytes = format.slot_bytes();
  const uint64_t skipped = format.quoted ? 0 : 1;
  Words starts = hn::Iota(kWords, 0) * words(slot_bytes) + words(reinterpret_cast<uintptr_t>(text) + skipped);

  for (size_t i = 0; i < ticks.size(); i += kLanes, starts = starts + words(kLanes * slot_bytes)) {
    const auto given = load_from(kIntegers, ticks, i);
    const auto [days, nanoseconds] = format.ticks_per_day == 1 ? DayAndTime{hn::ConvertTo(kDoubles, given), doubles(0)}
                                                               : split_days(given, format.ticks_per_day);
    if (!hn::AllTrue(kDoubles, hn::And(days >= doubles(kFirstDay), days <= doubles(kLastDay)))) return false;

    const Words date = digits_of(low_half_of(date_number(days)));
    const Words first = pattern_word(0) | move_bytes<0, 4, 1>(date) | move_bytes<4, 2, 6>(date);
    const Words second = pattern_word(1) | move_bytes<6, 2, 1>(date);
    auto* slots = reinterpret_cast<uint64_t*>(text + i * slot_bytes);
    Words ends = words(kDateEnd);
    if (format.detail == Detail::kDate) {
      hn::StoreInterleaved2(first, second, kWords, slots);
    } else {
      ends = print_with_times(first, second, nanoseconds, format.detail == Detail::kExact, slots);
    }
    hn::StoreInterleaved2(starts, ends - words(skipped), kWords, reinterpret_cast<uint64_t*>(cells + i));
  }

  const char ending[] = {format.utc ? 'Z' : '"', '"'};
  for (size_t i = 0; i < ticks.size(); ++i) {
    std::memcpy(text + i * slot_bytes + skipped + cells[i].size, ending, sizeof(ending));
    cells[i].size += size_t{format.utc} + size_t{format.quoted};
  }
  return true;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

bool print_datetimes(std::span<const int64_t> ticks, DateTimeFormat format, char* text, Cell* cells) {
  return TAILRACE_CALL(print_datetimes, ticks, format, text, cells);
}

}  // namespace tailrace::kernels
#endif
