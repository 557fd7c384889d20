// Each cell takes a lane of 64 bits, which holds eight of its characters at a time, the first one lowest.
// A lane that fails a test goes on with rubbish, so shifts are written to be defined for any value.
#include "kernels/plain_cells.h"

#include <bit>

#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plain_cells.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::ScalableTag<uint64_t>;
using Words = hn::Vec<WordTag>;
using WordMask = hn::Mask<WordTag>;

constexpr WordTag kWords;
constexpr hn::RebindToSigned<WordTag> kSignedWords;
constexpr size_t kWordLanes = hn::MaxLanes(kWords);
constexpr uint64_t kInEachByte = 0x0101'0101'0101'0101;

HWY_INLINE Words all(uint64_t value) { return hn::Set(kWords, value); }
HWY_INLINE WordMask is(Words values, uint64_t value) { return values == all(value); }

/// For values below 2^63, since AVX2 compares only signed words.
HWY_INLINE WordMask is_below(Words a, Words b) {
  return hn::RebindMask(kWords, hn::BitCast(kSignedWords, a) < hn::BitCast(kSignedWords, b));
}

HWY_INLINE WordMask is_between(Words values, uint64_t least, uint64_t most) {
  return hn::AndNot(is_below(values, all(least)), is_below(values, all(most + 1)));
}

template <class... Masks>
HWY_INLINE WordMask all_hold(WordMask first, Masks... others) {
  ((first = hn::And(first, others)), ...);
  return first;
}

/// Both factors are below 2^32.
HWY_INLINE Words times(Words values, uint32_t factor) {
  const hn::Repartition<uint32_t, WordTag> halves;
  return hn::MulEven(hn::BitCast(halves, values), hn::Set(halves, factor));
}

HWY_INLINE Words bits_in(Words bytes) { return hn::ShiftLeft<3>(bytes) & all(63); }

template <int Index>
HWY_INLINE Words byte_at(Words words) {
  return hn::ShiftRight<8 * Index>(words) & all(0xFF);
}

/// From 0 to 7 characters, and zeros after them.
HWY_INLINE Words first_bytes(Words words, Words count) { return words & ((all(1) << bits_in(count)) - all(1)); }

/// The eight characters after character `last` of `low`, which `high` follows.
HWY_INLINE Words bytes_after(Words low, Words high, Words last) {
  return hn::ShiftRight<8>(low >> bits_in(last)) | high << bits_in(all(7) - last);
}

/// Each digit becomes its value, and any other character 10 or more.
HWY_INLINE Words as_digits(Words text) { return text ^ all(kInEachByte * '0'); }

/// Keeps the first `count` digits, from 1 to 8, and puts zeros in front of them.
HWY_INLINE Words right_aligned(Words digits, Words count) { return digits << bits_in(all(8) - count); }

/// Is not zero in the bytes that exceed those of `greatest`.
HWY_INLINE Words excess(Words digits, uint64_t greatest = kInEachByte * 9) {
  const hn::Repartition<uint8_t, WordTag> bytes;
  return hn::BitCast(kWords, hn::SaturatedSub(hn::BitCast(bytes, digits), hn::BitCast(bytes, all(greatest))));
}

/// Subtracting 1 turns the zero bytes before the first other character into 0xFF, and those are counted. For "42.5":
///
///     others         00 00 15 00   The lowest byte is on the left.
///     before_first   FF FF 00 00
HWY_INLINE Words count_first_digits(Words digits) {
  const hn::Repartition<uint8_t, WordTag> bytes;
  const Words others = excess(digits);
  const Words before_first = hn::AndNot(others, others - all(1));
  return hn::SumsOf8(hn::BitCast(bytes, hn::ShiftRight<7>(before_first) & all(kInEachByte)));
}

/// Joins neighbours three times: 1 2 3 4 5 6 7 8 -> 12 34 56 78 -> 1234 5678 -> 12345678.
HWY_INLINE Words number_of(Words digits) {
  const hn::Repartition<uint8_t, WordTag> u8;
  const hn::Repartition<int8_t, WordTag> i8;
  const hn::Repartition<int16_t, WordTag> i16;
  const hn::Repartition<int32_t, WordTag> i32;
  const auto tens = hn::BitCast(i8, hn::Set(i16, 1 << 8 | 10));
  const auto hundreds = hn::BitCast(i16, hn::Set(i32, 1 << 16 | 100));
  const auto pairs = hn::SatWidenMulPairwiseAdd(i16, hn::BitCast(u8, digits), tens);
  const Words fours = hn::BitCast(kWords, hn::WidenMulPairwiseAdd(i32, pairs, hundreds));
  return times(fours, 10'000) + hn::ShiftRight<32>(fours);
}

/// What was made of one cell in each lane. A shape is below 256.
struct CellReading {
  Words values;
  Words shapes;
  WordMask is_plain;
};

template <size_t Count>
struct CellWords {
  Words size;
  Words words[Count];
};

/// Returns the lanes among `plain` that are the first to have their shapes, and notes those.
HWY_INLINE uint64_t note_new_shapes(Words shapes, uint64_t plain, SeenShapes& seen) {
  const WordMask is_odd = hn::TestBit(shapes, all(64));
  const Words low = hn::IfThenElse(is_odd, all(seen[1]), all(seen[0]));
  const Words high = hn::IfThenElse(is_odd, all(seen[3]), all(seen[2]));
  const Words known = hn::IfThenElse(hn::TestBit(shapes, all(128)), high, low) >> (shapes & all(63));
  uint64_t unknown = plain & ~hn::BitsFromMask(kWords, hn::TestBit(known, all(1)));
  if (HWY_LIKELY(unknown == 0)) return 0;

  uint64_t shape_of[kWordLanes];
  hn::StoreU(shapes, kWords, shape_of);
  uint64_t firsts = 0;
  for (; unknown != 0; unknown &= unknown - 1) {
    const unsigned lane = std::countr_zero(unknown);
    uint64_t& word = seen[shape_of[lane] / 64 % seen.size()];
    const uint64_t bit = uint64_t{1} << shape_of[lane] % 64;
    if ((word & bit) == 0) firsts |= uint64_t{1} << lane;
    word |= bit;
  }
  return firsts;
}

HWY_INLINE void store_values(Words values, int32_t* out) {
  const hn::Rebind<uint32_t, WordTag> narrow;
  hn::StoreU(hn::TruncateTo(narrow, values), narrow, reinterpret_cast<uint32_t*>(out));
}

template <class T>
HWY_INLINE void store_values(Words values, T* out) {
  const hn::Rebind<T, WordTag> d;
  hn::StoreU(hn::BitCast(d, values), d, out);
}

/// Gives `reader` the words that start at its kOffsets in each cell. Plain loads collect them, since gathers are no
/// quicker on any CPU, and far slower on some.
template <class Reader, class T>
HWY_INLINE UnreadCells read_cell_group(CellGroup group, const Reader& reader, SeenShapes& seen, T* out) {
  constexpr size_t kCount = Reader::kOffsets.size();
  const size_t count = group.cells.size();
  HWY_ALIGN uint64_t sizes[kGroupCells];
  HWY_ALIGN uint64_t words[kCount][kGroupCells];
  for (size_t i = 0; i < hwy::RoundUpTo(count, kWordLanes); ++i) {
    const TextRange cell = group.cells[std::min(i, count - 1)];
    sizes[i] = cell.size;
    HWY_UNROLL(4)
    for (size_t k = 0; k < kCount; ++k) words[k][i] = load<uint64_t>(group.text + cell.begin + Reader::kOffsets[k]);
  }

  uint64_t empty = 0;
  uint64_t read = 0;
  for (size_t i = 0; i < count; i += kWordLanes) {
    CellWords<kCount> cells;
    cells.size = hn::Load(kWords, sizes + i);
    HWY_UNROLL(4)
    for (size_t k = 0; k < kCount; ++k) cells.words[k] = hn::Load(kWords, words[k] + i);
    const CellReading reading = reader.read(cells);
    store_values(hn::IfThenElseZero(reading.is_plain, reading.values), out + i);
    const uint64_t plain = hn::BitsFromMask(kWords, reading.is_plain);
    read |= (plain & ~note_new_shapes(reading.shapes, plain, seen)) << i;
    empty |= hn::BitsFromMask(kWords, is(cells.size, 0)) << i;
  }
  const uint64_t in_group = ~uint64_t{0} >> (kGroupCells - count);
  return {.empty = empty & in_group, .left = ~(empty | read) & in_group};
}

/// A number without its minus sign.
struct Magnitude {
  HWY_INLINE explicit Magnitude(const CellWords<2>& cells)
      : is_negative(is(byte_at<0>(cells.words[0]), '-')),
        size(cells.size - hn::IfThenElseZero(is_negative, all(1))),
        low(hn::IfThenElse(is_negative, bytes_after(cells.words[0], cells.words[1], all(0)), cells.words[0])),
        high(hn::IfThenElse(is_negative, hn::ShiftRight<8>(cells.words[1]), cells.words[1])),
        starts_with_zero(is(byte_at<0>(low), '0')) {}

  WordMask is_negative;
  Words size;
  Words low;
  Words high;
  WordMask starts_with_zero;
};

struct IntegerReader {
  static constexpr std::array<size_t, 2> kOffsets{0, 8};

  HWY_INLINE static CellReading read(const CellWords<2>& cells) {
    const Magnitude text(cells);
    const WordMask is_long = is_below(all(8), text.size);
    const Words first = right_aligned(as_digits(text.low), text.size);  // What precedes the last eight, if it is long.
    Words value = number_of(first);
    Words wrong = excess(first);
    if (!hn::AllFalse(kWords, is_long)) {
      const Words last = hn::IfThenElseZero(is_long, as_digits(bytes_after(text.low, text.high, text.size - all(9))));
      value = hn::IfThenElse(is_long, times(value, 100'000'000) + number_of(last), value);
      wrong = wrong | excess(last);
    }
    const WordMask is_code = hn::AndNot(is(cells.size, 1), text.starts_with_zero);
    return {.values = hn::IfThenElse(text.is_negative, all(0) - value, value),
            .shapes = text.size + hn::IfThenElseZero(text.is_negative, all(16)),
            .is_plain = hn::AndNot(is_code, all_hold(is(wrong, 0), is_between(text.size, 1, 15)))};
  }
};

struct DoubleReader {
  static constexpr std::array<size_t, 2> kOffsets{0, 8};

  uint8_t mark;

  HWY_INLINE CellReading read(const CellWords<2>& cells) const {
    const Magnitude text(cells);
    const Words leading = count_first_digits(as_digits(text.low));
    const WordMask has_mark = is_below(leading, text.size);
    const Words whole_size = hn::IfThenElse(has_mark, leading, text.size);
    const Words fraction_size = hn::IfThenElseZero(has_mark, text.size - leading - all(1));
    const Words fraction = first_bytes(as_digits(bytes_after(text.low, text.high, whole_size)), fraction_size);
    const WordMask has_fraction = all_hold(is(byte_at<0>(text.low >> bits_in(whole_size)), mark),
                                           is_between(fraction_size, 1, 7), is(excess(fraction), 0));
    const WordMask is_code = hn::AndNot(is(whole_size, 1), text.starts_with_zero);
    const WordMask is_wrong = hn::Or(is_code, hn::AndNot(has_fraction, has_mark));

    // With zeros after it, every fraction has eight digits. Doubles hold both numbers exactly, so the division's one
    // rounding gives the nearest value.
    const hn::Rebind<double, WordTag> doubles;
    const Words digits =
        times(number_of(right_aligned(as_digits(text.low), whole_size)), 100'000'000) + number_of(fraction);
    const auto magnitude = hn::ConvertTo(doubles, hn::BitCast(kSignedWords, digits)) / hn::Set(doubles, 1e8);

    const Words lengths = hn::ShiftLeft<3>(hn::IfThenZeroElse(text.starts_with_zero, whole_size)) + fraction_size;
    const Words flags =
        hn::IfThenElseZero(text.is_negative, all(128)) | hn::IfThenElseZero(is(byte_at<0>(fraction), 0), all(64));
    return {.values = hn::BitCast(kWords, magnitude) | hn::IfThenElseZero(text.is_negative, all(uint64_t{1} << 63)),
            .shapes = lengths | flags,
            .is_plain = hn::AndNot(is_wrong, is_between(whole_size, 1, 7))};
  }
};

/// Eight characters that should be digits where a pattern has '0', and the same as it elsewhere.
class DigitPattern {
 public:
  HWY_INLINE DigitPattern(Words text, const char (&pattern)[9]) {
    uint64_t greatest = 0;
    HWY_UNROLL(8)
    for (int i = 0; i < 8; ++i) greatest |= pattern[i] == '0' ? uint64_t{9} << (8 * i) : 0;
    const Words digits = text ^ all(load<uint64_t>(pattern));
    matches_ = is(excess(digits, greatest), 0);
    pairs_ = hn::ShiftLeft<3>(digits) + hn::ShiftLeft<1>(digits) + hn::ShiftRight<8>(digits);
  }

  HWY_INLINE WordMask matches() const { return matches_; }

  /// The number that two characters make.
  template <int First>
  HWY_INLINE Words pair() const {
    return byte_at<First>(pairs_);
  }

 private:
  Words pairs_;
  WordMask matches_;
};

/// From the first and the last eight characters of a date. It leaves out leap days, and the years whose times 64 bits
/// of nanoseconds might not reach.
HWY_INLINE CellReading read_calendar_date(Words first, Words last) {
  const DigitPattern year_and_month(first, "0000-00-");
  const DigitPattern with_day(last, "00-00-00");
  const Words century = year_and_month.pair<0>();
  const Words month = year_and_month.pair<5>();
  const Words day = with_day.pair<6>();

  // Months have 31 and 30 days by turns, up to July and again from August.
  const Words usual_days = all(30) + ((month ^ hn::ShiftRight<3>(month)) & all(1));
  const Words month_days = hn::IfThenElse(is(month, 2), all(28), usual_days);
  const WordMask is_valid =
      all_hold(year_and_month.matches(), with_day.matches(), is_between(century, 17, 21), is_between(month, 1, 12),
               is_below(all(0), day), is_below(day, month_days + all(1)));

  // Years are counted from March, which puts a leap day at the end of one.
  constexpr uint64_t kDayOfEpoch = 719'469;
  const WordMask is_early = is_below(month, all(3));
  const Words year = times(century, 100) + year_and_month.pair<2>() - hn::IfThenElseZero(is_early, all(1));
  const Words months = month + hn::IfThenElseZero(is_early, all(12)) - all(3);
  const Words centuries = hn::ShiftRight<19>(times(year, 5243));  // Divides by 100.
  const Words leap_days = hn::ShiftRight<2>(year) - centuries + hn::ShiftRight<2>(centuries);
  const Words days_of_months = hn::ShiftRight<5>(times(months, 979) + all(18));  // 30.6 each, rounded.
  return {.values = times(year, 365) + leap_days + days_of_months + day - all(kDayOfEpoch),
          .shapes = all(0),
          .is_plain = is_valid};
}

struct IsoDateReader {
  static constexpr std::array<size_t, 2> kOffsets{0, 2};

  HWY_INLINE static CellReading read(const CellWords<2>& cells) {
    CellReading date = read_calendar_date(cells.words[0], cells.words[1]);
    date.is_plain = hn::And(date.is_plain, is(cells.size, 10));
    return date;
  }
};

struct IsoTimestampReader {
  static constexpr size_t kSecondsEnd = 19;
  static constexpr std::array<size_t, 5> kOffsets{0, 2, 10, 11, kSecondsEnd};

  HWY_INLINE static CellReading read(const CellWords<5>& cells) {
    const CellReading date = read_calendar_date(cells.words[0], cells.words[1]);
    const Words separator = byte_at<0>(cells.words[2]);
    const DigitPattern time(cells.words[3], "00:00:00");
    const WordMask has_time =
        all_hold(hn::Or(is(separator, ' '), is(separator, 'T')), time.matches(), is_below(time.pair<0>(), all(24)),
                 is_below(time.pair<3>(), all(60)), is_below(time.pair<6>(), all(60)));

    const Words tail = cells.words[4];
    const Words tail_size = cells.size - all(kSecondsEnd);
    const WordMask is_utc =
        hn::And(is_below(all(0), tail_size), is(byte_at<0>(tail >> bits_in(tail_size - all(1))), 'Z'));
    const Words fraction_size = tail_size - hn::IfThenElseZero(is_utc, all(1));  // With its point.
    const WordMask is_whole = is(fraction_size, 0);
    const Words fraction = first_bytes(as_digits(tail), fraction_size) & all(~uint64_t{0xFF});
    const WordMask has_fraction =
        all_hold(is(byte_at<0>(tail), '.'), is_between(fraction_size, 2, 7), is(excess(fraction), 0));

    const Words second = times(time.pair<0>(), 3600) + times(time.pair<3>(), 60) + time.pair<6>();
    const Words microsecond = times(second, 1'000'000) + number_of(hn::ShiftLeft<8>(fraction));
    return {.values = date.values * all(86'400'000'000) + microsecond,
            .shapes = fraction_size + hn::IfThenElseZero(is_utc, all(8)),
            .is_plain = all_hold(date.is_plain, has_time, hn::Or(is_whole, has_fraction))};
  }
};

UnreadCells read_plain_integers(CellGroup group, SeenShapes& seen, int64_t* out) {
  return read_cell_group(group, IntegerReader(), seen, out);
}

UnreadCells read_plain_doubles(CellGroup group, char mark, SeenShapes& seen, double* out) {
  return read_cell_group(group, DoubleReader{static_cast<uint8_t>(mark)}, seen, out);
}

UnreadCells read_plain_dates(CellGroup group, SeenShapes& seen, int32_t* out) {
  return read_cell_group(group, IsoDateReader(), seen, out);
}

UnreadCells read_plain_timestamps(CellGroup group, SeenShapes& seen, int64_t* out) {
  return read_cell_group(group, IsoTimestampReader(), seen, out);
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

UnreadCells read_plain_integers(CellGroup group, SeenShapes& seen, int64_t* out) {
  return TAILRACE_CALL(read_plain_integers, group, seen, out);
}

UnreadCells read_plain_doubles(CellGroup group, char mark, SeenShapes& seen, double* out) {
  return TAILRACE_CALL(read_plain_doubles, group, mark, seen, out);
}

UnreadCells read_plain_dates(CellGroup group, SeenShapes& seen, int32_t* out) {
  return TAILRACE_CALL(read_plain_dates, group, seen, out);
}

UnreadCells read_plain_timestamps(CellGroup group, SeenShapes& seen, int64_t* out) {
  return TAILRACE_CALL(read_plain_timestamps, group, seen, out);
}

}  // namespace tailrace::kernels
#endif
