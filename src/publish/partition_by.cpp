#include "publish/partition_by.h"

#include <algorithm>
#include <unordered_map>

#include "array/distinct_values.h"
#include "array/operators.h"
#include "array/plain.h"
#include "dataset/partition_keys.h"
#include "storage/paths.h"
#include "text/display.h"
#include "values/calendar.h"
#include "values/print.h"

namespace tailrace {
namespace {

using Period = PartitionBy::Period;

/// In the order of Period.
constexpr std::string_view kPeriodNames[] = {"year", "month", "day", "hour"};
constexpr int64_t kMonthsPerYear = 12;
constexpr int64_t kHoursPerDay = 24;

struct PeriodOfColumn {
  Period period;
  std::string column;
};

/// Takes "day(at)" apart.
std::optional<PeriodOfColumn> parse_period(std::string_view name) {
  const size_t opening = name.find('(');
  if (opening == std::string_view::npos || !name.ends_with(')')) return std::nullopt;
  const auto* known = std::ranges::find(kPeriodNames, name.substr(0, opening));
  if (known == std::end(kPeriodNames)) return std::nullopt;
  return PeriodOfColumn{static_cast<Period>(known - std::begin(kPeriodNames)),
                        std::string(name.substr(opening + 1, name.size() - opening - 2))};
}

TypePtr period_type(Period period) {
  if (period == Period::kYear) return number_type(NumberType::kI64, true);
  return period == Period::kDay ? temporal_type(Kind::kDate, TimeUnit::kDay, true) : utf8_type(true);
}

/// Each time's period, as an int64: its year, or a count of months since the year 0, or of days or hours since 1970.
ArrayPtr period_numbers(const Array& times, Period period) {
  if (times.type()->kind == Kind::kNull) return null_array(number_type(NumberType::kI64, true), times.size());
  Vector<int64_t> numbers(times.size());
  read_resized(times, times.all_rows(), numbers.data());
  const int64_t ticks = ticks_per_day(times.type()->unit) / (period == Period::kHour ? kHoursPerDay : 1);
  for (int64_t& number : numbers) number = floor_divide(number, ticks).quotient;

  if (period == Period::kYear || period == Period::kMonth) {
    int64_t last_day = 0;  // Neighbours mostly share their day, and so the work of finding its date.
    CivilDate date = civil_from_days(last_day);
    for (int64_t& number : numbers) {
      if (std::exchange(last_day, number) != number) date = civil_from_days(number);
      number = period == Period::kYear ? date.year : date.year * kMonthsPerYear + date.month - 1;
    }
  }
  Bitmap valid = times.validity(times.all_rows());
  const ArrayPtr validity = valid.empty() ? nullptr : bool_array(bool_type(), times.size(), valid.finish(), 0);
  return fixed_array(number_type(NumberType::kI64, true), times.size(), numbers.finish(), sizeof(int64_t), validity);
}

/// As Iceberg spells them: "2026", "2026-03", "2026-03-14" and "2026-03-14-09".
std::string period_text(int64_t number, Period period) {
  if (period == Period::kYear) return std::to_string(number);
  if (period == Period::kDay) return printed(print_date, number);
  if (period == Period::kHour) {
    const auto [day, hour] = floor_divide(number, kHoursPerDay);
    return format("{}-{:02}", printed(print_date, day), hour);
  }
  const auto [year, month] = floor_divide(number, kMonthsPerYear);
  const std::string first_day = printed(print_date, days_from_civil({year, static_cast<unsigned>(month) + 1, 1}));
  return first_day.substr(0, first_day.rfind('-'));
}

bool can_name_folders(const Type& type) {
  return type.has_number() || type.kind == Kind::kBool || type.kind == Kind::kDecimal || type.kind == Kind::kUtf8 ||
         type.kind == Kind::kNull;
}

/// Numbers the values of a column, with a number of its own for null.
Vector<uint32_t> value_codes(const Array& array) {
  const Field form = working_form({.type = array.type()});
  const Column column = decode(array, array.all_rows(), form);
  const Shape shape = form.type->shape();
  Vector<uint32_t> codes(column.size, 0);
  if (shape == Shape::kBits) {
    column.bits().for_each(true, [&](uint64_t row) { codes[row] = 1; });
  } else if (shape != Shape::kNull) {
    DistinctValues(shape == Shape::kBytes ? DistinctValues::kStrings : form.width())
        .encode(column, array.all_rows(), codes.data());
  }
  column.valid_bits().for_each(false, [&](uint64_t row) { codes[row] = UINT32_MAX; });
  return codes;
}

/// Numbers each row's combination of values, in the order in which the combinations first appear.
Vector<uint32_t> combination_codes(std::span<const ArrayPtr> arrays, uint64_t rows) {
  Vector<uint32_t> combinations(rows, 0);
  Vector<uint64_t> pairs(rows);
  for (const ArrayPtr& array : arrays) {
    const Vector<uint32_t> codes = value_codes(*array);
    for (uint64_t row = 0; row < rows; ++row) pairs[row] = uint64_t{combinations[row]} << 32 | codes[row];
    DistinctValues distinct(sizeof(uint64_t), {.entries = kMostPartitions});
    if (distinct.encode(pairs.data(), rows, {}, combinations.data()) < rows) fail_too_many_partitions();
  }
  return combinations;
}

Selection first_row_of_each(const Vector<uint32_t>& combinations) {
  Vector<uint32_t> rows;
  for (uint32_t row = 0; row < combinations.size(); ++row) {
    if (combinations[row] == rows.size()) rows.push_back(row);
  }
  return Selection::from_offsets(0, std::move(rows));
}

/// `combinations` has a code for each row, and `folders` a folder for each code.
std::vector<PartitionRows> rows_by_folder(const Vector<uint32_t>& combinations, std::span<const std::string> folders) {
  // Values that differ can be spelt alike, as all NaNs are. Their rows go to the first code with that spelling.
  std::unordered_map<std::string_view, uint32_t> first_codes;
  std::vector<uint32_t> merged(folders.size());
  for (uint32_t code = 0; code < folders.size(); ++code) {
    merged[code] = first_codes.try_emplace(folders[code], code).first->second;
  }
  std::vector<uint32_t> counts(folders.size());
  for (const uint32_t code : combinations) ++counts[merged[code]];

  std::vector<Vector<uint32_t>> rows(folders.size());
  for (size_t code = 0; code < folders.size(); ++code) rows[code].reserve(counts[code]);
  for (uint32_t row = 0; row < combinations.size(); ++row) rows[merged[combinations[row]]].push_back(row);

  std::vector<PartitionRows> partitions;
  for (size_t code = 0; code < folders.size(); ++code) {
    if (counts[code] != 0) partitions.push_back({folders[code], Selection::from_offsets(0, std::move(rows[code]))});
  }
  return partitions;
}

}  // namespace

void fail_too_many_partitions() {
  fail(ErrorCode::kLimit, "partition_by would write over {} folders; use columns with fewer values", kMostPartitions);
}

PartitionBy::PartitionBy(const Field& schema, std::span<const std::string> names) : schema_(schema) {
  for (const std::string& name : names) add_key(name);
  for (uint32_t column = 0; column < schema.type->fields.size(); ++column) {
    const auto is_in_folders = [&](const Key& key) {
      return key.period ? key.namesake == column : key.column == column;
    };
    if (std::ranges::none_of(keys_, is_in_folders)) kept_.push_back(column);
  }
  if (kept_.empty() && !keys_.empty()) {
    fail(ErrorCode::kInvalidArgument, "partition_by leaves no column for the files to hold");
  }
}

void PartitionBy::add_key(const std::string& name) {
  const std::vector<Field>& columns = schema_.type->fields;
  const auto has_column = [&](const std::string& wanted) {
    return std::ranges::count(columns, wanted, &Field::name) != 0;
  };
  const auto find_column = [&](const std::string& wanted) {
    return at_place([] { return "partition_by"; }, [&] { return ColumnFinder(schema_).find(wanted)[0]; });
  };

  // A column that is really called "day(at)" wins.
  const std::optional<PeriodOfColumn> derived = has_column(name) ? std::nullopt : parse_period(name);
  Key key{.column = find_column(derived ? derived->column : name)};
  Field field = columns[key.column];
  if (derived) {
    const bool is_hour = derived->period == Period::kHour;
    const Kind kind = field.type->kind;
    // A text file without rows has columns of the null type.
    if (kind != Kind::kTimestamp && kind != Kind::kNull && (is_hour || kind != Kind::kDate)) {
      fail(ErrorCode::kInvalidArgument,
           "partition_by: {} needs a timestamp{}, but column \"{}\" is {}; the input's option types can make it one",
           name, is_hour ? "" : " or a date", field.name, field.type->to_string());
    }
    field = {.name = format("{}_{}", field.name, kPeriodNames[static_cast<size_t>(derived->period)]),
             .type = period_type(derived->period)};
    key.period = derived->period;
    if (has_column(field.name)) key.namesake = find_column(field.name);
  }
  const Field& spelt = key.namesake ? columns[*key.namesake] : field;
  if (name.empty() || !can_name_folders(*spelt.type)) {
    fail(ErrorCode::kInvalidArgument, "partition_by: column \"{}\", of {}, cannot name folders", spelt.name,
         spelt.type->to_string());
  }
  if (std::ranges::count(fields_, field.name, &Field::name) != 0) {
    fail(ErrorCode::kInvalidArgument, "partition_by names \"{}\" twice", field.name);
  }
  keys_.push_back(key);
  fields_.push_back(std::move(field));
}

std::vector<PartitionRows> PartitionBy::divide(const Batch& batch) const {
  std::vector<ArrayPtr> values;  // Of each key, and then of the namesakes.
  for (const Key& key : keys_) {
    const ArrayPtr& column = batch.columns[key.column];
    values.push_back(key.period ? period_numbers(*column, *key.period) : column);
  }
  for (const Key& key : keys_) {
    if (key.namesake) values.push_back(batch.columns[*key.namesake]);
  }
  const Vector<uint32_t> combinations = combination_codes(values, batch.rows);
  const Selection first_rows = first_row_of_each(combinations);

  std::vector<std::string> folders(first_rows.size());
  for (size_t key = 0; key < keys_.size(); ++key) {
    const Texts texts = texts_of(key, *values[key], batch, first_rows);
    for (size_t code = 0; code < folders.size(); ++code) {
      folders[code] = join_path(folders[code], partition_folder({fields_[key].name, texts[code]}));
    }
  }
  return rows_by_folder(combinations, folders);
}

PartitionBy::Texts PartitionBy::texts_of(size_t key, const Array& values, const Batch& batch,
                                         const Selection& rows) const {
  const auto& [column, period, namesake] = keys_[key];
  if (!period) return at_column(fields_[key].name, [&] { return display_values(values, rows, fields_[key]); });

  const Column numbers = decode(values, rows, {.type = values.type()});
  Texts texts(rows.size());
  for (uint64_t row = 0; row < rows.size(); ++row) {
    if (numbers.is_valid(row)) texts[row] = period_text(numbers.values.as<int64_t>()[row], *period);
  }
  if (namesake && texts != display_values(*batch.columns[*namesake], rows, schema_.type->fields[*namesake])) {
    fail(ErrorCode::kInvalidArgument,
         "partition_by: the {} of \"{}\" becomes the key \"{}\", but a column of that name holds other values; leave "
         "that column out",
         kPeriodNames[static_cast<size_t>(*period)], schema_.type->fields[column].name, fields_[key].name);
  }
  return texts;
}

std::optional<std::string> PartitionBy::partition_of(std::string_view path) const {
  if (!std::ranges::equal(partition_values(path), fields_, {}, &PartitionValue::key, &Field::name)) return std::nullopt;
  return std::string(without_final_slash(canonical_partition(path, fields_)));
}

std::string PartitionBy::folder_of_nulls() const {
  std::string folder;
  for (const Field& field : fields_) folder = join_path(folder, partition_folder({field.name, std::nullopt}));
  return folder;
}

}  // namespace tailrace
