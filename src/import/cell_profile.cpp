#include "import/cell_profile.h"

#include <algorithm>

#include "values/calendar.h"

namespace tailrace {

bool NullCells::is_listed(std::string_view text) const { return std::ranges::find(*listed_, text) != listed_->end(); }

bool NullCells::is_usual(std::string_view text) {
  constexpr std::string_view kWords[] = {"NA", "N/A", "#N/A", "<NA>", "NULL", "None", "NaT", "\\N"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return ascii::equal_ignoring_case(text, word); });
}

CellProfile::CellProfile(const CsvOptions& options)
    : options_(&options), readings_(kBoolean | kNumber | kDate | kShortYear | kTime) {
  keep_if(options.decimal != ',', kPointNumber);
  keep_if(options.decimal != '.', kCommaNumber);
  keep_if(options.date_format.empty(), kMonthFirst | kShortYear);
}

bool CellProfile::add(const Cell& cell, const NullCells& nulls) {
  if (nulls.is_null_as_text(cell)) return false;
  has_cells_ = true;
  const std::string_view text = ascii::trim(cell.text);
  if (nulls.is_null_as_value(text)) return false;
  has_values_ = true;

  bool in_doubt = may_be(kNumber) && add_number(text);
  if (may_be(~kNumber)) {
    if (may_be(kBoolean)) keep_if(read_boolean(text).has_value(), kBoolean);
    if (may_be(kDate)) in_doubt |= add_date(text);
    if (may_be(kTime)) add_time(text);
    if (may_be(kShortYear)) {
      keep_if(is_date_without_century(text), kShortYear);
      in_doubt |= may_be(kShortYear);
    }
  }
  if (!in_doubt || !doubt_.empty()) return false;
  doubt_ = text;
  return true;
}

/// Returns whether the two marks give different values, as for "1,234".
bool CellProfile::add_number(std::string_view text) {
  if (integers_.add_small_integer(text)) return false;
  const auto add_with = [&](char mark, Reading reading, SeenNumbers& numbers) {
    if (!may_be(reading)) return;
    const std::optional<std::string_view> plain = respell_number(text, mark, scratch_);
    keep_if(plain && numbers.add(*plain), reading);
  };
  add_with('.', kPointNumber, with_point_);
  add_with(',', kCommaNumber, with_comma_);
  return may_be(kPointNumber) && may_be(kCommaNumber) && text.find_first_of(".,") != text.npos;
}

/// Returns whether the two orders give different values, as for "03/04/2026".
bool CellProfile::add_date(std::string_view text) {
  // Most dates are ISO 8601, which the order does not touch, so they are read once.
  std::optional<ParsedTimestamp> found = options_->date_format.empty() ? parse_timestamp(text) : std::nullopt;
  bool differs = false;
  if (!found) {
    const auto read_in = [&](DateOrder order, Reading reading) {
      const auto value = may_be(reading) ? read_date(text, order, options_->date_format) : std::nullopt;
      keep_if(value.has_value(), reading);
      return value;
    };
    const auto day_first = read_in(DateOrder::kDayFirst, kDayFirst);
    const auto month_first = read_in(DateOrder::kMonthFirst, kMonthFirst);
    differs = day_first && month_first && day_first->seconds != month_first->seconds;
    found = day_first ? day_first : month_first;
    if (!found) return false;
  }
  has_time_ |= found->has_time;
  has_offset_ |= found->has_offset;
  lacks_offset_ |= !found->has_offset;
  exceeds_nanoseconds_ |= std::abs(found->seconds) >= INT64_MAX / kNanosPerSecond;
  fraction_digits_ = std::max(fraction_digits_, found->fraction_digits);
  return differs;
}

void CellProfile::add_time(std::string_view text) {
  const std::optional<ParsedTime> time = parse_time(text);
  keep_if(time.has_value(), kTime);
  if (!time) return;
  has_time_ |= std::ranges::count(text, ':') == 2;
  fraction_digits_ = std::max(fraction_digits_, time->fraction_digits);
}

Conventions CellProfile::evidence() const {
  Conventions proved;
  if ((readings_ & kNumber) == kPointNumber && with_point_.has_fraction()) proved.decimal_mark = '.';
  if ((readings_ & kNumber) == kCommaNumber && with_comma_.has_fraction()) proved.decimal_mark = ',';
  if ((readings_ & kDate) == kDayFirst) proved.date_order = DateOrder::kDayFirst;
  if ((readings_ & kDate) == kMonthFirst) proved.date_order = DateOrder::kMonthFirst;
  return proved;
}

ColumnReading CellProfile::decide(std::string_view name, const TypePtr& wanted, const Conventions& file) const {
  std::optional<char> mark = file.decimal_mark;
  if (may_be(kPointNumber) != may_be(kCommaNumber)) mark = may_be(kPointNumber) ? '.' : ',';
  std::optional<DateOrder> order = evidence().date_order;
  if (!order) order = file.date_order;

  // Where cells are not separated by semicolons, "1.234" has a decimal point unless the file shows otherwise.
  const bool has_point = doubt_.find('.') != doubt_.npos;
  if (!mark && has_point && options_->delimiter != ';') mark = '.';

  const Spelling spelling{mark.value_or('.'), order.value_or(DateOrder::kDayFirst), options_->date_format};
  TypePtr type = wanted ? wanted : infer(spelling.decimal_mark, file);
  if (!type) type = utf8_type(true);

  const bool is_number = type->kind == Kind::kNumber || type->kind == Kind::kDecimal;
  const bool is_date = type->kind == Kind::kDate || type->kind == Kind::kTimestamp;
  if (is_number && may_be(kNumber) && !mark && !doubt_.empty()) {
    fail_in_doubt(name, "has either a decimal mark or a thousands separator; set `decimal` to \".\" or \",\"");
  }
  if (is_date && may_be(kDate) && !order && !doubt_.empty()) {
    fail_in_doubt(name, "has either its day or its month first; set `date_format` to \"%d/%m/%Y\" or \"%m/%d/%Y\"");
  }
  if ((is_date || !wanted) && may_be(kShortYear) && has_values_) {
    fail_in_doubt(name, "looks like a date with a short year; set `date_format`, such as \"%m/%d/%y\"");
  }
  return {std::move(type), spelling};
}

/// Null for text.
TypePtr CellProfile::infer(char mark, const Conventions& file) const {
  if (!has_values_) return has_cells_ ? nullptr : null_type();
  if (may_be(kBoolean)) return bool_type(true);
  const TimeUnit unit = fraction_digits_ > 6 ? TimeUnit::kNano : TimeUnit::kMicro;
  if (may_be(kDate)) {
    if (!has_time_) return temporal_type(Kind::kDate, TimeUnit::kDay, true);
    if ((has_offset_ && lacks_offset_) || (unit == TimeUnit::kNano && exceeds_nanoseconds_)) return nullptr;
    return temporal_type(Kind::kTimestamp, unit, true, has_offset_ ? "UTC" : "");
  }
  if (may_be(kTime)) return has_time_ ? temporal_type(Kind::kTime, unit, true) : nullptr;
  // Unless the file has decimal commas, "1,2" is a list, and "192.168.100.200" an address.
  const bool takes_commas = file.decimal_mark ? file.decimal_mark == ',' : with_comma_.has_fraction();
  if (!may_be(kNumber) || (mark == ',' && !takes_commas)) return nullptr;
  SeenNumbers numbers = mark == '.' ? with_point_ : with_comma_;
  numbers.merge(integers_);
  return numbers.has_digits() ? numbers.type() : nullptr;
}

void CellProfile::fail_in_doubt(std::string_view name, std::string_view problem) const {
  fail(ErrorCode::kInvalidArgument, "{}: \"{:.60}\" in column \"{}\" {}, or keep it as text with `types`", doubt_place_,
       doubt_, name, problem);
}

}  // namespace tailrace
