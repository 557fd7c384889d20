#include "import/numbers.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/ascii.h"
#include "values/parse.h"
#include "values/print.h"

namespace tailrace {
namespace {

constexpr int kDecimal128Digits = 38;
constexpr int kDecimal256Digits = 76;

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

size_t count_digits(std::string_view text) { return std::ranges::find_if_not(text, ascii::is_digit) - text.begin(); }

size_t separator_bytes(std::string_view text, char mark) {
  if (text.starts_with(mark == '.' ? ',' : '.') || text.starts_with('\'') || text.starts_with(' ')) return 1;
  if (text.starts_with("\u00A0")) return 2;   // A no-break space,
  return text.starts_with("\u202F") ? 3 : 0;  // and a narrow one.
}

bool is_code(std::string_view text) {
  constexpr size_t kPhoneDigits = 7;
  const std::string_view digits = without_sign(text);
  if (digits.size() > 1 && digits[0] == '0' && ascii::is_digit(digits[1])) return true;
  return text.starts_with('+') && digits.size() >= kPhoneDigits && count_digits(digits) == digits.size();
}

/// The digits of a number from the first to the last that is not zero.
class SignificantDigits {
 public:
  static constexpr size_t kMax = 100;

  explicit SignificantDigits(std::string_view number) {
    size_t taken = 0;
    for (const char c : number) {
      if (ascii::to_lower(c) == 'e') break;
      if (!ascii::is_digit(c) || (c == '0' && taken == 0)) continue;
      digits_[std::min(taken++, kMax)] = c;
      if (c != '0') size_ = taken;
    }
  }

  size_t size() const { return size_; }
  bool operator==(const SignificantDigits& other) const {
    return size_ <= kMax && std::string_view(digits_, size_) == std::string_view(other.digits_, other.size_);
  }

 private:
  char digits_[kMax + 1];
  size_t size_ = 0;
};

/// Whether the nearest double gives these digits back, as it does for anything that was printed from a double.
bool survives_as_double(std::string_view text) {
  const double value = *parse_double(text);
  const SignificantDigits digits(text);
  char again[kMaxValueBytes + kSlackBytes];
  if (digits == SignificantDigits({again, print_double(again, value)})) return true;
  if (digits.size() > SignificantDigits::kMax) return false;
  const int precision = static_cast<int>(digits.size()) - 1;
  const char* end = std::to_chars(again, std::end(again), value, std::chars_format::scientific, precision).ptr;
  return digits == SignificantDigits({again, end});
}

}  // namespace

std::optional<std::string_view> respell_number(std::string_view text, char mark, std::string& scratch) {
  constexpr std::string_view kMinusSign = "\u2212";  // Which Nordic locales, among others, write for the hyphen.
  const bool has_minus_sign = text.starts_with(kMinusSign);
  const std::string_view magnitude = has_minus_sign ? text.substr(kMinusSign.size()) : without_sign(text);
  const size_t leading = count_digits(magnitude);
  std::string_view rest = magnitude.substr(leading);
  if (!has_minus_sign && (rest.empty() || (rest.front() == '.' && mark == '.'))) return text;

  scratch.assign(has_minus_sign ? "-" : text.substr(0, text.size() - magnitude.size()));
  scratch += magnitude.substr(0, leading);
  const bool may_group = leading >= 1 && leading <= 3 && magnitude.front() != '0';
  while (const size_t bytes = separator_bytes(rest, mark)) {
    rest.remove_prefix(bytes);
    if (!may_group || count_digits(rest) != 3) return std::nullopt;
    scratch += rest.substr(0, 3);
    rest.remove_prefix(3);
  }
  if (rest.starts_with(mark)) {
    scratch += '.';
    rest.remove_prefix(1);
  }
  scratch += rest;
  return scratch;
}

bool may_be_hash(std::string_view text) {
  const size_t leading = count_digits(text);
  return leading >= 3 && leading + 1 < text.size() && ascii::to_lower(text[leading]) == 'e' &&
         ascii::is_digit(text[leading + 1]);
}

bool may_be_address(std::string_view text) {
  size_t parts = 0;
  for (const auto part : std::views::split(text, '.')) {
    const std::string_view digits(part.begin(), part.end());
    if (parse_uint64(digits).value_or(256) > 255 || is_code(digits)) return false;
    ++parts;
  }
  return parts == 4;
}

bool may_be_list_of_ids(std::string_view text) {
  const auto is_id = [](const auto part) {
    return part.size() == 3 && part.front() != '0' && std::ranges::all_of(part, ascii::is_digit);
  };
  return std::ranges::all_of(std::views::split(text, ','), is_id);
}

bool SeenNumbers::add_small_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const std::string_view digits = text.substr(is_negative ? 1 : 0);
  if (digits.empty() || digits.size() > kDoubleDigits || count_digits(digits) != digits.size()) return false;
  if (digits.size() > 1 && digits.front() == '0') return false;
  has_digits_ = true;
  has_negative_ |= is_negative;
  integer_digits_ = std::max<int64_t>(integer_digits_, digits.size());
  return true;
}

bool SeenNumbers::add(std::string_view text) {
  const std::optional<DecimalText> number = DecimalText::parse(text);
  if (!number) {
    if (!parse_double(text)) return false;
    has_non_finite_ = true;
    return true;
  }
  has_digits_ = true;
  has_code_ |= is_code(text);
  has_negative_ |= text.starts_with('-');
  const int64_t whole = number->integer_digits();
  const int64_t scale = number->scale();
  integer_digits_ = std::max(integer_digits_, whole);
  scale_ = std::max(scale_, scale);

  const std::string_view magnitude = without_sign(text);
  if (count_digits(magnitude) == magnitude.size()) {
    fits_int64_ = fits_int64_ && parse_int64(text);
    fits_uint64_ = fits_uint64_ && parse_uint64(magnitude);
  } else {
    has_real_ = true;
  }
  fits_double_ = fits_double_ && (whole + scale <= kDoubleDigits || survives_as_double(text));
  return true;
}

void SeenNumbers::merge(const SeenNumbers& other) {
  has_digits_ |= other.has_digits_;
  has_real_ |= other.has_real_;
  has_non_finite_ |= other.has_non_finite_;
  has_code_ |= other.has_code_;
  has_negative_ |= other.has_negative_;
  fits_int64_ &= other.fits_int64_;
  fits_uint64_ &= other.fits_uint64_;
  fits_double_ &= other.fits_double_;
  integer_digits_ = std::max(integer_digits_, other.integer_digits_);
  scale_ = std::max(scale_, other.scale_);
}

TypePtr SeenNumbers::type() const {
  if (has_code_) return nullptr;
  if (has_real_ || has_non_finite_) {
    if (fits_double_) return number_type(NumberType::kF64, true);
  } else if (fits_int64_) {
    return number_type(NumberType::kI64, true);
  } else if (fits_uint64_ && !has_negative_) {
    return number_type(NumberType::kU64, true);
  }
  const int64_t digits = integer_digits_ + scale_;
  if (has_non_finite_ || digits > kDecimal256Digits) return nullptr;
  const int precision = digits <= kDecimal128Digits ? kDecimal128Digits : kDecimal256Digits;
  return decimal_type(precision, static_cast<int>(scale_), true);
}

}  // namespace tailrace
