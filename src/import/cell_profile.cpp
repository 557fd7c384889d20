#include "import/cell_profile.h"

#include <algorithm>

namespace tailrace {
namespace {

bool has_comma(std::string_view text) { return text.find(',') != text.npos; }

/// Nine or ten digits of seconds span the years from 1973 to 2286. Other numbers are more likely to be counts.
bool is_likely_epoch(int64_t seconds) { return seconds >= 100'000'000 && seconds < 10'000'000'000; }

}  // namespace

std::optional<bool> read_boolean(std::string_view text) {
  if (ascii::equal_ignoring_case(text, "true")) return true;
  if (ascii::equal_ignoring_case(text, "false")) return false;
  return std::nullopt;
}

CellProfile::CellProfile(const CellRules& rules) : readings_(kBoolean | kNumber | kDate | kShortYear | kTime) {
  keep_if(rules.decimal != ',', kPointNumber);
  keep_if(rules.decimal != '.', kCommaNumber);
  keep_if(rules.date_format.empty(), kMonthFirst | kShortYear);
}

CellProfile CellProfile::of_json_literals(const CellRules& rules) {
  CellProfile profile(kBoolean | kPointNumber | (rules.infers_epochs ? kDayFirst : 0U));
  profile.is_surely_number_ = true;
  return profile;
}

CellProfile CellProfile::of_json_strings(const CellRules& rules) {
  return CellProfile(rules.date_format.empty() ? 0U : kDayFirst);
}

void CellProfile::add(const CellText& source, Cell cell, const CellRules& rules) {
  if (rules.is_null_as_text(source, cell)) return;
  has_cells_ = true;
  std::string scratch;
  const std::string_view text = ascii::trim(source.value(cell, scratch));
  if (!rules.is_null_as_value(text)) add_value(text, cell.begin, rules);
}

void CellProfile::add_value(std::string_view text, size_t position, const CellRules& rules) {
  has_cells_ = has_values_ = true;
  bool in_doubt = may_be(kNumber) && add_number(text, rules);
  if (may_be(~kNumber)) {
    if (may_be(kBoolean)) keep_if(read_boolean(text).has_value(), kBoolean);
    if (may_be(kDate)) in_doubt |= add_date(text, rules);
    if (may_be(kTime)) add_time(text);
    if (may_be(kShortYear)) {
      keep_if(!short_year_format(text).empty(), kShortYear);
      in_doubt |= may_be(kShortYear);
    }
  }
  if (in_doubt) note_doubt({std::string(text), position});
}

/// Keeps the first, but one with a comma before any other, since a point has a usual meaning and a comma has none.
void CellProfile::note_doubt(const Doubt& doubt) {
  if (!doubt_ || (!has_comma(doubt_->text) && has_comma(doubt.text))) doubt_ = doubt;
}

/// Returns whether the cell could mean two things, as "1,234" could, and between commas also "1,10".
bool CellProfile::add_number(std::string_view text, const CellRules& rules) {
  has_negative_zero_ |= text.ends_with('0') && (text == "-0" || text == "\u22120");
  if (numbers_.add_small_integer(text)) return false;
  has_spaces_ |= text.find(' ') != text.npos;
  if (!is_surely_number_ && may_be_hash(text)) numbers_.add_code();
  std::string scratch;
  const auto add_with = [&](char mark, unsigned reading, SeenNumbers& numbers) {
    if (!may_be(reading)) return;
    const std::optional<std::string_view> plain = respell_number(text, mark, scratch);
    keep_if(plain && numbers.add(*plain), reading);
  };
  const size_t comma = text.find(',');
  const bool has_point = text.find('.') != text.npos;
  if (comma == text.npos && !has_point) {
    add_with('.', kNumber, numbers_);
    return false;
  }
  add_with('.', kPointNumber, with_point_);
  add_with(',', kCommaNumber, with_comma_);
  if (!has_other_marks_) {
    (may_be_address(text) ? has_addresses_ : may_be_list_of_ids(text) ? has_id_lists_ : has_other_marks_) = true;
  }
  if (!may_be(kCommaNumber)) return may_be_id_lists();
  if (comma == text.npos) return may_be(kPointNumber);
  const std::string_view fraction = text.substr(comma + 1);
  is_no_list_ |= has_point || (fraction.size() > 1 && fraction.front() == '0' && !may_be(kPointNumber));
  return may_be(kPointNumber) || rules.delimiter == ',';
}

/// Returns whether the two orders give different values, as for "03/04/2026".
bool CellProfile::add_date(std::string_view text, const CellRules& rules) {
  // Most dates are ISO 8601, which the order does not touch, so they are read once.
  std::optional<ParsedTimestamp> found;
  if (rules.date_format.empty() || is_epoch_format(rules.date_format)) found = parse_timestamp(text);
  bool differs = false;
  if (found && found->has_offset) keep_if(!may_be_span_of_hours(text), kDate);
  if (!found && is_epoch_format(rules.date_format)) {
    found = read_epoch(text);
    keep_if(found && rules.infers_epochs && is_likely_epoch(found->seconds), kDate);
  } else if (!found) {
    const auto read_in = [&](DateOrder order, Reading reading) {
      const auto value = may_be(reading) ? read_date(text, order, rules.date_format) : std::nullopt;
      keep_if(value.has_value(), reading);
      return value;
    };
    const auto day_first = read_in(DateOrder::kDayFirst, kDayFirst);
    const auto month_first = read_in(DateOrder::kMonthFirst, kMonthFirst);
    differs = day_first && month_first && day_first->seconds != month_first->seconds;
    found = day_first ? day_first : month_first;
    has_dotted_dates_ |= text.find('.') <= 2;
  }
  if (!found) return false;
  has_time_ |= found->has_time;
  has_offset_ |= found->has_offset;
  lacks_offset_ |= !found->has_offset;
  exceeds_nanoseconds_ |= exceeds_nanoseconds(found->seconds);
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

void CellProfile::merge(const CellProfile& later) {
  readings_ &= later.readings_;
  has_cells_ |= later.has_cells_;
  has_values_ |= later.has_values_;
  numbers_.merge(later.numbers_);
  with_point_.merge(later.with_point_);
  with_comma_.merge(later.with_comma_);
  is_surely_number_ |= later.is_surely_number_;
  is_no_list_ |= later.is_no_list_;
  has_negative_zero_ |= later.has_negative_zero_;
  has_spaces_ |= later.has_spaces_;
  has_addresses_ |= later.has_addresses_;
  has_id_lists_ |= later.has_id_lists_;
  has_other_marks_ |= later.has_other_marks_;
  has_dotted_dates_ |= later.has_dotted_dates_;
  has_time_ |= later.has_time_;
  has_offset_ |= later.has_offset_;
  lacks_offset_ |= later.lacks_offset_;
  exceeds_nanoseconds_ |= later.exceeds_nanoseconds_;
  fraction_digits_ = std::max(fraction_digits_, later.fraction_digits_);
  if (later.doubt_) note_doubt(*later.doubt_);
}

Spelling CellProfile::required() const {
  Spelling spelling;
  if ((readings_ & kNumber) == kPointNumber) spelling.decimal_mark = '.';
  if ((readings_ & kNumber) == kCommaNumber) spelling.decimal_mark = ',';
  if ((readings_ & kDate) == kDayFirst) spelling.date_order = DateOrder::kDayFirst;
  if ((readings_ & kDate) == kMonthFirst) spelling.date_order = DateOrder::kMonthFirst;
  return spelling;
}

Spelling CellProfile::evidence(const CellRules& rules) const {
  Spelling proved = required();
  const SeenNumbers& marked = proved.decimal_mark == '.' ? with_point_ : with_comma_;
  if (!marked.has_fraction() || may_be_lists(rules)) proved.decimal_mark.reset();
  return proved;
}

bool CellProfile::may_be_lists(const CellRules& rules) const {
  return rules.delimiter == ',' && (readings_ & kNumber) == kCommaNumber && with_comma_.has_fraction() && !is_no_list_;
}

bool CellProfile::hints_at_decimal_commas() const {
  const bool has_grouped_points =
      (readings_ & kNumber) == kCommaNumber && has_other_marks_ && !with_comma_.has_fraction();
  return has_grouped_points || (may_be(kDate) && has_dotted_dates_);
}

CellProfile CellProfile::settled(const Spelling& spelling, const Spelling& others) const {
  CellProfile respelt = *this;
  respelt.readings_ |= (may_be(kNumber) ? kNumber : 0U) | (may_be(kDate) ? kDate : 0U);
  respelt.numbers_.merge(spelling.decimal_mark == ',' ? with_comma_ : with_point_);
  respelt.keep_if(!has_addresses_ || has_other_marks_, kNumber);
  // Unless the table has decimal commas, "1,2" is a list, and "1.100.200" a version.
  if (spelling.decimal_mark == ',' && with_comma_.has_digits()) {
    respelt.keep_if(others.decimal_mark ? others.decimal_mark == ',' : with_comma_.has_fraction(), kNumber);
  }
  return respelt;
}

TypePtr CellProfile::type() const {
  if (!has_cells_ && readings_ != 0) return null_type();
  const TypePtr found = has_values_ ? typed() : nullptr;
  return found ? found : utf8_type(true);
}

/// Null for text.
TypePtr CellProfile::typed() const {
  if (may_be(kBoolean)) return bool_type(true);
  const TimeUnit unit = fraction_digits_ > 6 ? TimeUnit::kNano : TimeUnit::kMicro;
  if (may_be(kDate)) {
    if (!has_time_) return temporal_type(Kind::kDate, TimeUnit::kDay, true);
    if ((has_offset_ && lacks_offset_) || (unit == TimeUnit::kNano && exceeds_nanoseconds_)) return nullptr;
    return temporal_type(Kind::kTimestamp, unit, true, has_offset_ ? "UTC" : "");
  }
  if (may_be(kTime)) return has_time_ ? temporal_type(Kind::kTime, unit, true) : nullptr;
  if (has_spaces_ && !numbers_.has_fraction()) return nullptr;
  return may_be(kNumber) && (numbers_.has_digits() || is_surely_number_) ? numbers_.type() : nullptr;
}

ColumnReading CellProfile::guess() const {
  const Spelling needed = required();
  const Spelling spelling{needed.decimal_mark.value_or('.'), needed.date_order.value_or(DateOrder::kDayFirst)};
  const TypePtr found = settled(spelling, {}).type();
  // Integers can later be made doubles, but one that was "-0" would have lost its sign.
  const bool needs_sign = has_negative_zero_ && found->has_integer();
  return {needs_sign ? number_type(NumberType::kF64, true) : found, spelling};
}

}  // namespace tailrace
