#include "import/column_parser.h"

#include "array/plain.h"
#include "expr/keys.h"
#include "import/plain_values.h"
#include "values/zones.h"

namespace tailrace {
namespace {

/// The spellings of databases and spreadsheets, which only a given type can tell from text and numbers.
std::optional<bool> read_any_boolean(std::string_view text) {
  constexpr std::string_view kPairs[][2] = {{"false", "true"}, {"0", "1"}, {"f", "t"}, {"no", "yes"}, {"n", "y"}};
  for (const auto& [no, yes] : kPairs) {
    if (ascii::equal_ignoring_case(text, no)) return false;
    if (ascii::equal_ignoring_case(text, yes)) return true;
  }
  return std::nullopt;
}

/// Reads values of one type, a cell at a time.
class ValueParser {
 public:
  ValueParser(const ColumnReading& reading, const CellRules& rules)
      : type_(*reading.type), spelling_(reading.spelling), date_format_(rules.date_format) {}

  /// Writes the value's low bytes, and perhaps up to kSlackBytes more. Returns false if the type cannot hold it.
  bool parse(std::string_view text, std::byte* out) {
    out_ = out;
    problem_ = Problem::kUnreadable;
    if (is_numeric(type_)) return parse_number(text);
    if (is_dated(type_)) return parse_datetime(text);
    if (type_.kind == Kind::kBool) return put_if(read_any_boolean(text));
    const std::optional<ParsedTime> time = type_.kind == Kind::kTime ? parse_time(text) : std::nullopt;
    return time && put_ticks(0, time->nanoseconds);
  }

  /// Says why the last cell could not be parsed.
  [[noreturn]] void refuse(std::string_view text, std::string_view column) const {
    if (problem_ == Problem::kUnreadable) fail_unreadable(text, column, type_);
    const std::string cell = format("\"{:.60}\" in column \"{}\"", text, column);
    if (problem_ == Problem::kNoOffset) fail_without_offset(cell, type_);
    if (problem_ == Problem::kNoZone) {
      fail(ErrorCode::kInvalidArgument,
           "{} has an offset, which {} cannot hold; use a type such as timestamp[us, tz=UTC]", cell, type_.to_string());
    }
    fail(ErrorCode::kInvalidArgument, "{} has {}; {}leave it out of `types` to keep it as text", cell,
         problem_ == Problem::kWhichMark ? "either a decimal mark or a thousands separator"
                                         : "either its day or its month first",
         problem_ == Problem::kWhichMark ? "" : "set `date_format`, or ");
  }

 private:
  enum class Problem { kUnreadable, kWhichMark, kWhichOrder, kNoOffset, kNoZone };

  template <class T>
  bool put(const T& value) {
    static_assert(sizeof(T) <= kSlackBytes);
    store(out_, value);
    return true;
  }

  template <class T>
  bool put_if(const std::optional<T>& value) {
    return value && put(*value);
  }

  bool fail_with(Problem problem) {
    problem_ = problem;
    return false;
  }

  bool is_number_with(std::string_view text, char mark) {
    const std::optional<std::string_view> plain = respell_number(text, mark, scratch_);
    return plain && DecimalText::parse(*plain);
  }

  bool parse_number(std::string_view text) {
    if (!spelling_.decimal_mark && text.find(',') != text.npos && is_number_with(text, '.') &&
        is_number_with(text, ',')) {
      return fail_with(Problem::kWhichMark);
    }
    const std::optional<std::string_view> plain = respell_number(text, spelling_.decimal_mark.value_or('.'), scratch_);
    if (!plain) return false;
    if (!type_.has_float()) return parse_exact_number(*plain);
    if (type_.number == NumberType::kF64) return put_if(parse_double(*plain));
    const std::optional<float> value = parse_float(*plain);
    return value && (type_.number == NumberType::kF32 ? put(*value) : put(float_to_half(*value)));
  }

  bool parse_exact_number(std::string_view text) {
    if (type_.kind == Kind::kNumber && type_.number == NumberType::kI64 && put_if(parse_int64(text))) return true;
    const std::optional<DecimalText> number = DecimalText::parse(text);
    if (!number) return false;
    const auto [value, is_exact] = number->at_scale(type_.scale);
    const KeyRange range = key_range(type_);
    return is_exact && value >= range.min && value <= range.max && put(value);
  }

  bool parse_datetime(std::string_view text) {
    const bool counts_seconds = is_epoch_format(date_format_);
    if (const auto epoch = counts_seconds ? read_epoch(text) : std::nullopt) {
      return put_ticks(epoch->seconds, epoch->nanoseconds);
    }
    const DateOrder order = spelling_.date_order.value_or(DateOrder::kDayFirst);
    std::optional<ParsedTimestamp> datetime =
        counts_seconds ? parse_timestamp(text) : read_date(text, order, date_format_);
    if (!spelling_.date_order && date_format_.empty()) {
      const std::optional<ParsedTimestamp> month_first = read_date(text, DateOrder::kMonthFirst, {});
      if (datetime && month_first && datetime->seconds != month_first->seconds) return fail_with(Problem::kWhichOrder);
      if (!datetime) datetime = month_first;
    }
    if (!datetime) {
      // An integer counts a timestamp's own ticks, as in a cast, unless it looks like a date.
      return type_.kind == Kind::kTimestamp && date_format_.empty() && !is_packed_date(text) &&
             put_if(parse_int64(text));
    }
    if (!datetime->has_offset && needs_offset(type_)) return fail_with(Problem::kNoOffset);
    if (loses_offset(text, *datetime, type_)) return fail_with(Problem::kNoZone);
    return put_ticks(datetime->seconds, datetime->nanoseconds);
  }

  bool put_ticks(int64_t seconds, int64_t nanoseconds) {
    if (type_.kind == Kind::kDate && (seconds % kSecondsPerDay != 0 || nanoseconds != 0)) return false;
    if (type_.unit == TimeUnit::kDay) {
      const int64_t days = seconds / kSecondsPerDay;
      return std::in_range<int32_t>(days) && put(days);
    }
    const int64_t tick = nanoseconds_per_tick(type_.unit);
    const Int128 ticks = Int128{seconds} * ticks_per_second(type_.unit) + nanoseconds / tick;
    return nanoseconds % tick == 0 && ticks == static_cast<int64_t>(ticks) && put(static_cast<int64_t>(ticks));
  }

  const Type& type_;
  Spelling spelling_;
  std::string_view date_format_;
  std::byte* out_ = nullptr;
  Problem problem_ = Problem::kUnreadable;
  std::string scratch_;
};

ArrayPtr parse_one_by_one(const Cells& cells, std::string_view name, const ColumnReading& reading,
                          const CellRules& rules, const OnBadCell& on_bad_cell) {
  const TypePtr& type = reading.type;
  const size_t width = type->shape() == Shape::kFixed ? type->width() : 1;
  Vector<std::byte> values(cells.size() * width);
  NullRows nulls(cells.size());
  ValueParser parser(reading, rules);
  std::string scratch;
  for (size_t row = 0; row < cells.size(); ++row) {
    std::byte* const out = values.data() + row * width;
    const std::string_view text = ascii::trim(cells.value(cells.cells[row], scratch));
    if (!rules.is_null_as_value(text)) {
      if (parser.parse(text, out)) continue;
      on_bad_cell(cells.cells[row], [&] { parser.refuse(text, name); });
    }
    std::memset(out, 0, width);
    nulls.add(row);
  }
  if (type->kind == Kind::kNull) return null_array(type, cells.size());
  return values_array(type, cells.size(), values.finish(), nulls.finish());
}

/// Tries each mark that the profile still allows, and doubles where the first cells only looked like integers.
GuessedColumn survey_plain(const Cells& cells, const TypePtr& type, bool is_given, const CellRules& rules,
                           CellProfile& profile) {
  const bool has_fractions = is_numeric(*type) && !type->has_integer();
  if (!has_fractions) {
    ArrayPtr array = parse_plain(cells, type, '.', rules, &profile);
    if (array || is_given || !is_numeric(*type)) return {std::move(array)};
  }
  const TypePtr tried = has_fractions ? type : number_type(NumberType::kF64, true);
  for (const char mark : {'.', ','}) {
    if (profile.required().decimal_mark.value_or(mark) != mark) continue;
    if (ArrayPtr array = parse_plain(cells, tried, mark, rules, &profile)) return {array, {.decimal_mark = mark}};
  }
  return {};
}

}  // namespace

ArrayPtr parse_cells(const Cells& cells, std::string_view name, const ColumnReading& reading, const CellRules& rules,
                     const OnBadCell& on_bad_cell) {
  if (reading.type->shape() == Shape::kBytes) return parse_text(cells, reading.type, rules);
  const ArrayPtr plain = parse_plain(cells, reading.type, reading.spelling.decimal_mark.value_or('.'), rules, nullptr);
  return plain ? plain : parse_one_by_one(cells, name, reading, rules, on_bad_cell);
}

GuessedColumn survey_cells(const Cells& cells, const TypePtr& given, const CellRules& rules, bool wants_array,
                           CellProfile& profile) {
  // Of a column with a given type, only the spelling can be in question.
  const bool needs_profile = !given || is_numeric(*given) || is_dated(*given);
  const auto is_decided = [&] { return !needs_profile || (!given && profile.is_text()); };
  size_t row = 0;
  while (row < cells.size() && !profile.has_values() && !is_decided()) profile.add(cells, cells.cells[row++], rules);

  // Whether digits are a date in some format depends on more than their shape.
  const TypePtr likely = given ? given : profile.guess().type;
  if (!is_decided() && profile.has_values() && (given || !is_numeric(*likely) || !profile.may_be_dates())) {
    GuessedColumn plain = survey_plain(cells, likely, given != nullptr, rules, profile);
    if (plain.array) return plain;
  }

  while (row < cells.size() && !is_decided()) profile.add(cells, cells.cells[row++], rules);
  if (!wants_array) return {};
  ColumnReading reading = profile.guess();
  if (given) reading.type = given;
  if (!is_numeric(*reading.type)) reading.spelling.decimal_mark.reset();
  if (!is_dated(*reading.type)) reading.spelling.date_order.reset();
  const auto parse = [&](const OnBadCell& on_bad_cell) { return parse_cells(cells, {}, reading, rules, on_bad_cell); };
  return guess_column(parse, reading.spelling);
}

GuessedColumn guess_column(const std::function<ArrayPtr(const OnBadCell&)>& parse, const Spelling& spelling) {
  bool is_readable = true;
  const ArrayPtr array = parse([&](Cell, const auto&) { is_readable = false; });
  return {is_readable ? array : nullptr, spelling};
}

bool is_numeric(const Type& type) { return type.kind == Kind::kNumber || type.kind == Kind::kDecimal; }
bool is_dated(const Type& type) { return type.kind == Kind::kDate || type.kind == Kind::kTimestamp; }

void fail_unreadable(std::string_view text, std::string_view column, const Type& type) {
  fail(ErrorCode::kInvalidArgument, "column \"{}\" has \"{:.60}\", which is no {}; `types` can give it another type",
       column, text, type.to_string());
}

}  // namespace tailrace
