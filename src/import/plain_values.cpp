#include "import/plain_values.h"

#include <array>
#include <cmath>
#include <functional>

#include "array/plain.h"
#include "expr/keys.h"
#include "import/digit_words.h"
#include "kernels/integers.h"
#include "values/calendar.h"
#include "values/digits.h"
#include "values/zones.h"

namespace tailrace {
namespace {

/// As many as always fit 64 bits.
constexpr unsigned kMostPlainDigits = 19;

/// A number like "-12.50", with no leading zero that makes it a code. It is `digits` / 10^`fraction_digits`.
struct PlainNumber {
  uint64_t digits = 0;
  unsigned whole_digits = 0;  // None for the zero of "0.5".
  unsigned fraction_digits = 0;
  bool is_negative = false;
  bool fraction_starts_with_zero = false;

  static constexpr size_t kShapes = size_t{4} * (kMostPlainDigits + 1) * (kMostPlainDigits + 1);

  size_t shape() const {
    const size_t lengths = whole_digits * (kMostPlainDigits + 1) + fraction_digits;
    return 4 * lengths + 2 * is_negative + fraction_starts_with_zero;
  }

  [[gnu::always_inline]] bool read_integer(std::string_view text) {
    is_negative = text[0] == '-';
    const char* first = text.data() + is_negative;
    whole_digits = text.size() - is_negative;
    if (whole_digits - 1 >= kMostPlainDigits) return false;
    const bool is_code = (*first == '0') & (text.size() > 1);  // So is "-0", which no integer holds.
    return read_digits(first, whole_digits, digits) & !is_code;
  }

  [[gnu::always_inline]] bool read(std::string_view text, char mark) {
    is_negative = text[0] == '-';
    const char* first = text.data() + is_negative;
    const unsigned size = text.size() - is_negative;
    const unsigned whole = std::min<size_t>(skip_digits(first) - first, size);
    const bool has_mark = whole < size;
    fraction_digits = size - whole - has_mark;
    whole_digits = whole - (*first == '0');
    const bool is_code = (*first == '0') & (whole > 1);
    if ((whole == 0) | is_code | (has_mark & ((first[whole] != mark) | (fraction_digits == 0)))) return false;
    fraction_starts_with_zero = has_mark & (first[whole + 1] == '0');

    if (size <= 8) {
      // The fraction moves up by a byte, over the mark, and then all is read as one integer.
      const uint64_t word = load_digits(first);
      const uint64_t before_mark = low_bits(8 * whole);
      const uint64_t joined = pad_digits((word & before_mark) | (word >> 8 & ~before_mark), size - has_mark);
      digits = value_of_digits(joined);
      return mark_non_digits(joined) == 0;
    }
    if (whole_digits + fraction_digits > kMostPlainDigits) return false;
    uint64_t fraction = 0;
    read_digits(first, whole, digits);
    if (has_mark && !read_digits(first + whole + 1, fraction_digits, fraction)) return false;
    digits = digits * kPowersOfTen[fraction_digits] + fraction;
    return true;
  }

  template <class T>
  T with_sign(T magnitude) const {
    return is_negative ? -magnitude : magnitude;
  }

  /// Whether `magnitude`, printed with as many digits, gives these. Then it is off by less than half of the last one.
  bool comes_back_from(double magnitude) const {
    const auto scale = static_cast<double>(kPowersOfTen[fraction_digits]);
    const double product = magnitude * scale;
    const auto whole = static_cast<uint64_t>(product);
    const double rest = (product - static_cast<double>(whole)) + std::fma(magnitude, scale, -product);
    return std::abs(static_cast<double>(static_cast<int64_t>(whole - digits)) + rest) < 0.499;
  }
};

/// Up to this power, a float holds the powers of ten exactly. A double holds all that a plain number can need.
constexpr unsigned kExactFloatPower = 10;

template <class T>
constexpr auto kRealPowersOfTen = [] {
  std::array<T, kMostPlainDigits + 1> powers{};
  for (size_t i = 0; i < powers.size(); ++i) powers[i] = static_cast<T>(kPowersOfTen[i]);
  return powers;
}();

/// Whether the characters are digits where `pattern` has '0', and the same as it elsewhere. If so, byte i of `pairs` is
/// the number that characters i and i + 1 make:
///
///     text     1   8   :   3   0   :   0   5
///     digits   1   8   0   3   0   0   0   5    The text XOR the pattern.
///     pairs    18  80  3   30  0   0   5   50   Ten times each byte, plus the next. Bytes 0, 3 and 6 are of use.
bool read_digit_pairs(const char* text, const char (&pattern)[9], uint64_t& pairs) {
  const uint64_t digits = load<uint64_t>(text) ^ load<uint64_t>(pattern);
  uint64_t punctuation = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) punctuation |= pattern[i] == '0' ? 0 : uint64_t{0xFF} << (8 * i);
  pairs = digits * 10 + (digits >> 8);
  return (mark_non_digits(digits) | (digits & punctuation)) == 0;
}

unsigned pair_at(uint64_t pairs, unsigned character) { return (pairs >> (8 * character)) & 0xFF; }

/// Reads "2026-03-25". Columns dwell on few months, so each is looked up in the calendar only once.
class PlainDates {
 public:
  /// `text` has at least ten characters.
  [[gnu::always_inline]] bool read(std::string_view text, int64_t& days) {
    uint64_t pairs = 0;
    const unsigned tens = text[8] - '0';
    const unsigned ones = text[9] - '0';
    if (!read_digit_pairs(&text[0], "0000-00-", pairs) || tens > 9 || ones > 9) return false;
    const unsigned year = 100 * pair_at(pairs, 0) + pair_at(pairs, 2);
    const unsigned number = pair_at(pairs, 5);
    if (number - 1 >= 12) return false;
    const unsigned key = 12 * year + number;
    Month& month = months_[key % months_.size()];
    if (month.key != key) {
      const int64_t first = days_from_civil({year, number, 1});
      const int64_t next = days_from_civil({year + number / 12, number % 12 + 1, 1});
      month = {key, static_cast<int32_t>(first), static_cast<unsigned>(next - first)};
    }
    const unsigned days_before = 10 * tens + ones - 1;
    days = int64_t{month.first_day} + days_before;
    return days_before < month.days;
  }

  /// Reads "2026-03-25 18:30:05", perhaps with a "T", a fraction and a "Z".
  [[gnu::always_inline]] bool read(std::string_view text, ParsedTimestamp& datetime) {
    constexpr size_t kSecondsEnd = 19;
    int64_t days = 0;
    uint64_t pairs = 0;
    if (text.size() < kSecondsEnd || (text[10] != ' ' && text[10] != 'T') || !read(text, days)) return false;
    if (!read_digit_pairs(text.data() + 11, "00:00:00", pairs)) return false;
    if (pair_at(pairs, 0) > 23 || pair_at(pairs, 3) > 59 || pair_at(pairs, 6) > 59) return false;
    const unsigned second = pair_at(pairs, 0) * 3600 + pair_at(pairs, 3) * 60 + pair_at(pairs, 6);
    datetime = {.seconds = days * kSecondsPerDay + second, .has_time = true, .has_offset = text.back() == 'Z'};
    const size_t end = text.size() - datetime.has_offset;
    if (end == kSecondsEnd) return true;

    const unsigned digits = end - kSecondsEnd - 1;
    uint64_t fraction = 0;
    if (text[kSecondsEnd] != '.' || digits - 1 >= 9 || !read_digits(&text[kSecondsEnd + 1], digits, fraction)) {
      return false;
    }
    datetime.nanoseconds = static_cast<int64_t>(fraction * kPowersOfTen[9 - digits]);
    datetime.fraction_digits = digits;
    return true;
  }

 private:
  struct Month {
    unsigned key;  // 0 is no month.
    int32_t first_day;
    unsigned days;
  };

  std::array<Month, 256> months_{};
};

template <class T>
using ReadGroup = std::function<kernels::UnreadCells(kernels::CellGroup group, kernels::SeenShapes& seen, T* out)>;

class PlainParser {
 public:
  PlainParser(const Cells& cells, const TypePtr& type, const CellRules& rules, CellProfile* profile)
      : cells_(cells), type_(type), rules_(rules), profile_(profile) {
    is_new_shape_.fill(profile != nullptr);
  }

  ArrayPtr booleans() {
    return parse<uint8_t>({}, [this](std::string_view text, uint8_t& value) {
      constexpr uint64_t kLowerCase = kEachByte * 0x20;
      const uint64_t word = load<uint64_t>(text.data()) | kLowerCase;
      const std::array<uint64_t, 2> words{load<uint32_t>("true"), load<uint64_t>("false\0\0")};
      const size_t is_false = text.size() - 4;
      if (is_false > 1 || (word & low_bits(8 * text.size())) != words[is_false]) return false;
      value = 1 - is_false;
      show_if_new(0, text);
      return true;
    });
  }

  template <class Stored>
  ArrayPtr integers() {
    const KeyRange range = key_range(*type_);
    const std::array<uint64_t, 2> greatest{static_cast<uint64_t>(range.max.low()),
                                           static_cast<uint64_t>(-range.min.low())};
    ReadGroup<Stored> kernel;
    if constexpr (sizeof(Stored) == sizeof(int64_t)) {
      if (type_->number == NumberType::kI64) kernel = kernels::read_plain_integers;
    }
    return parse<Stored>(kernel, [this, greatest](std::string_view text, Stored& value) {
      PlainNumber number;
      if (!number.read_integer(text) || number.digits > greatest[number.is_negative]) return false;
      value = static_cast<Stored>(number.with_sign(number.digits));
      show_if_new(number.shape(), text);
      if (number.whole_digits > kDoubleDigits) show_if_double_matters(text);
      return true;
    });
  }

  template <class Real>
  ArrayPtr reals(char mark) {
    ReadGroup<Real> kernel;
    if constexpr (std::is_same_v<Real, double>) {
      kernel = [mark](auto group, auto& seen, double* out) {
        return kernels::read_plain_doubles(group, mark, seen, out);
      };
    }
    return parse<Real>(kernel, [this, mark](std::string_view text, Real& value) {
      constexpr uint64_t kExactDigits = std::is_same_v<Real, double> ? 999'999'999'999'999 : 1 << 24;
      PlainNumber number;
      const bool is_plain = number.read(text, mark);
      const bool has_exact_scale = std::is_same_v<Real, double> || number.fraction_digits <= kExactFloatPower;
      if (!is_plain || number.digits > kExactDigits || !has_exact_scale) {
        return mark == '.' && read_long_real(text, is_plain ? std::optional(number) : std::nullopt, value);
      }
      // Both numbers are exact, so the division's one rounding gives the nearest value.
      const auto digits = static_cast<Real>(static_cast<int64_t>(number.digits));
      value = number.with_sign(digits / kRealPowersOfTen<Real>[number.fraction_digits]);
      show_if_new(number.shape(), text);
      return true;
    });
  }

  ArrayPtr decimals(char mark) {
    return parse<Int128>({}, [this, mark](std::string_view text, Int128& value) {
      PlainNumber number;
      if (!number.read(text, mark)) return false;
      const unsigned added_zeros = type_->scale - number.fraction_digits;
      if (added_zeros > kMostPlainDigits || number.whole_digits + type_->scale > type_->precision) return false;
      value = number.with_sign(static_cast<Int128>(Uint128{number.digits} * kPowersOfTen[added_zeros]));
      show_if_new(number.shape(), text);
      if (number.whole_digits + number.fraction_digits > kDoubleDigits) show_if_double_matters(text);
      return true;
    });
  }

  ArrayPtr dates() {
    PlainDates dates;
    return parse<int32_t>(kernels::read_plain_dates, [&](std::string_view text, int32_t& value) {
      int64_t days = 0;
      if (text.size() != 10 || !dates.read(text, days)) return false;
      value = static_cast<int32_t>(days);
      show_if_new(exceeds_nanoseconds(days * kSecondsPerDay), text);
      return true;
    });
  }

  template <int64_t TicksPerSecond>
  ArrayPtr timestamps() {
    constexpr int64_t kTick = kNanosPerSecond / TicksPerSecond;
    const bool requires_offset = needs_offset(*type_);
    PlainDates dates;
    ReadGroup<int64_t> kernel;
    if (type_->unit == TimeUnit::kMicro && !requires_offset) kernel = kernels::read_plain_timestamps;
    return parse<int64_t>(kernel, [&](std::string_view text, int64_t& value) {
      ParsedTimestamp datetime{};
      if (!dates.read(text, datetime)) {
        const std::optional<ParsedTimestamp> other = parse_timestamp(text);
        if (!other || may_be_span_of_hours(text) || loses_offset(text, *other, *type_)) return false;
        datetime = *other;
      }
      const bool is_far = exceeds_nanoseconds(datetime.seconds);
      const Int128 ticks = Int128{datetime.seconds} * TicksPerSecond + datetime.nanoseconds / kTick;
      value = static_cast<int64_t>(ticks);
      if (value != ticks || datetime.nanoseconds % kTick != 0 || (requires_offset && !datetime.has_offset))
        return false;
      show_if_new(8 * datetime.fraction_digits + 4 * datetime.has_time + 2 * datetime.has_offset + is_far, text);
      return true;
    });
  }

 private:
  /// `read_group` is the kernel for the type, if it has one. `read(text, value)` takes the cells that are left, and
  /// returns false for one that is not plain.
  template <class T, class Read>
  [[gnu::flatten]] ArrayPtr parse(const ReadGroup<T>& read_group, const Read& read) {
    const std::span<const Cell> cells = cells_.cells;
    const char* const block = cells_.text.data();
    const bool lists_nulls = rules_.lists_any();
    const bool uses_kernel = read_group && !rules_.lists_digits();
    kernels::SeenShapes seen{};
    Vector<T> values(cells.size());
    NullRows nulls(cells.size());
    for (size_t first = 0; first < cells.size(); first += kernels::kGroupCells) {
      const std::span<const Cell> group = cells.subspan(first, std::min(kernels::kGroupCells, cells.size() - first));
      T* const out = values.data() + first;
      auto [empty, left] =
          uses_kernel ? read_group({block, group}, seen, out) : kernels::UnreadCells{.left = low_bits(group.size())};
      for (; left != 0; left &= left - 1) {
        const unsigned row = std::countr_zero(left);
        const std::string_view text(block + group[row].begin, group[row].size);
        if (!text.empty()) {
          if (!(lists_nulls && is_null(text)) && read(text, out[row])) continue;
          if (!is_null(text)) return nullptr;
        }
        out[row] = 0;
        empty |= uint64_t{1} << row;
      }
      nulls.add_word(first, empty);
    }
    return finish(values.finish(), nulls);
  }

  [[gnu::noinline]] bool is_null(std::string_view text) const { return rules_.is_null_as_value(ascii::trim(text)); }

  [[gnu::noinline]] ArrayPtr finish(Buffer values, NullRows& nulls) const {
    return values_array(type_, cells_.size(), std::move(values), nulls.finish());
  }

  /// For more digits than one division gets right, and for exponents, "NaN" and the like.
  template <class Real>
  [[gnu::noinline]] bool read_long_real(std::string_view text, std::optional<PlainNumber> number, Real& value) {
    std::optional<Real> found;
    if constexpr (std::is_same_v<Real, double>) {
      found = parse_double(text);
    } else {
      found = parse_float(text);
    }
    if (!found) return false;
    value = *found;
    if (!number) {
      show(text);
      return true;
    }
    show_if_new(number->shape(), text);
    // A float is never inferred, so what a double would make of the digits does not matter.
    if (std::is_same_v<Real, double> && !number->comes_back_from(std::abs(value))) show(text);
    return true;
  }

  void show_if_new(size_t shape, std::string_view text) {
    if (!is_new_shape_[shape]) [[likely]]
      return;
    is_new_shape_[shape] = false;
    show(text);
  }

  void show_if_double_matters(std::string_view text) {
    if (profile_ != nullptr && profile_->may_fit_double()) show(text);
  }

  [[gnu::noinline]] void show(std::string_view text) {
    if (profile_ != nullptr) profile_->add_value(text, text.data() - cells_.text.data(), rules_);
  }

  const Cells& cells_;
  const TypePtr& type_;
  const CellRules& rules_;
  CellProfile* profile_;
  std::array<bool, PlainNumber::kShapes> is_new_shape_;
};

}  // namespace

ArrayPtr parse_plain(const Cells& cells, const TypePtr& type, char mark, const CellRules& rules, CellProfile* profile) {
  PlainParser parser(cells, type, rules, profile);
  const bool dates_are_iso = rules.date_format.empty();
  if (type->kind == Kind::kBool) return parser.booleans();
  if (type->kind == Kind::kDecimal && type->scale >= 0 && type->width() == sizeof(Int128)) return parser.decimals(mark);
  if (type->kind == Kind::kDate && type->unit == TimeUnit::kDay && dates_are_iso) return parser.dates();
  if (type->kind == Kind::kTimestamp && dates_are_iso) {
    switch (type->unit) {
      case TimeUnit::kNano: return parser.timestamps<1'000'000'000>();
      case TimeUnit::kMicro: return parser.timestamps<1'000'000>();
      case TimeUnit::kMilli: return parser.timestamps<1000>();
      default: return parser.timestamps<1>();
    }
  }
  if (type->kind != Kind::kNumber || type->number == NumberType::kF16) return nullptr;
  if (type->number == NumberType::kF64) return parser.reals<double>(mark);
  if (type->number == NumberType::kF32) return parser.reals<float>(mark);
  return visit_unsigned(type->width(), [&]<class Stored>() { return parser.integers<std::make_signed_t<Stored>>(); });
}

ArrayPtr parse_text(const Cells& column, const TypePtr& type, const CellRules& rules) {
  // Copying a fixed size needs no call and no branch. The excess is overwritten by the next cell, or lands in slack.
  constexpr size_t kStep = 32;
  const std::span<const Cell> cells = column.cells;
  uint32_t total = 0;
  for (const Cell cell : cells) total += cell.size;
  Vector<char> bytes(total);
  Vector<uint32_t> offsets(cells.size() + 1);
  NullRows nulls(cells.size());

  const char* const from = column.text.data();
  char* const to = bytes.data();
  uint32_t* const ends = offsets.data() + 1;
  const bool lists_nulls = rules.lists_any();
  uint32_t size = offsets[0] = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    Cell cell = cells[row];
    if ((cell.size == 0 || lists_nulls) && rules.is_null_as_text(column, cell)) {
      nulls.add(row);
      cell.size = 0;
    }
    std::memcpy(to + size, from + cell.begin, kStep);
    std::memcpy(to + size + kStep, from + cell.begin + kStep, kStep);
    for (size_t done = 2 * kStep; done < cell.size; done += kStep) {
      std::memcpy(to + size + done, from + cell.begin + done, kStep);
    }
    ends[row] = size += cell.size;
  }

  // One search of the whole column mostly shows that nothing is escaped.
  if (column.quoting->may_have_escapes({to, size})) {
    char* end = to;
    for (uint32_t row = 0, begin = 0; row < cells.size(); ++row) {
      end = column.quoting->unescape({to + begin, ends[row] - begin}, column.is_quoted(cells[row]), end);
      begin = std::exchange(ends[row], end - to);
    }
    size = end - to;
  }
  bytes.resize(size);
  return offset_strings_array(type, offsets_array(std::move(offsets)), bytes.finish(), nulls.finish());
}

ArrayPtr NullRows::finish() { return valid_.empty() ? nullptr : bool_array(bool_type(), rows_, valid_.finish(), 0); }

ArrayPtr values_array(const TypePtr& type, uint64_t rows, Buffer values, ArrayPtr validity) {
  if (type->kind != Kind::kBool) return fixed_array(type, rows, std::move(values), type->width(), std::move(validity));
  Bitmap bits = Bitmap::uninitialized(rows);
  kernels::mark_in_range(values.data(), rows, 1, 1, 0, bits.words());
  return bool_array(type, rows, bits.finish(), 0, std::move(validity));
}

ArrayPtr offsets_array(Vector<uint32_t> offsets) {
  const uint64_t count = offsets.size();
  return fixed_array(number_type(NumberType::kU32), count, offsets.finish(), sizeof(uint32_t));
}

}  // namespace tailrace
