#include "api/column_audit.h"

#include <algorithm>

#include "array/summarize.h"
#include "base/damage.h"
#include "values/print.h"
#include "values/short_bounds.h"

namespace tailrace {
namespace {

constexpr uint64_t kPartBytes = 4 * kMiB;
constexpr size_t kListedProblems = 10;

/// Summaries hold only the start of a long string, so recorded bounds are cut alike, which keeps their order.
Scalar comparable(const Scalar& bound) {
  const auto* text = std::get_if<std::string>(&bound);
  return text != nullptr ? text->substr(0, kBoundBytes + 1) : bound;
}

/// Dates and times are shown as the numbers that they are stored as.
std::string shown(const Scalar& value, const Type& type) {
  if (const auto* integer = std::get_if<Int256>(&value)) return printed(print_decimal, *integer, type.scale);
  if (const auto* number = std::get_if<double>(&value)) return printed(print_double, *number);
  if (const auto* text = std::get_if<std::string>(&value)) return format("{:?}", *text);
  return format("{}", std::get<bool>(value));
}

}  // namespace

ColumnAudit::ColumnAudit(const Field& field, Statistics whole, std::vector<Zone> zones)
    : field_(working_form(field)), whole_(std::move(whole)), zones_(std::move(zones)) {}

std::vector<Zone>::const_iterator ColumnAudit::zone_from(uint64_t row) const {
  return std::ranges::upper_bound(zones_, row, {}, [](const Zone& zone) { return zone.rows.end; });
}

ColumnAudit::Findings ColumnAudit::examine(const Array& array, RowRange rows) const {
  Findings findings;
  examine_part(array, array.all_rows(), rows.begin, findings);
  return findings;
}

Column ColumnAudit::decode_part(const Array& array, RowRange part) const {
  if (!has_own_columns(*field_.type)) return decode(array, part, field_);
  return {.size = part.size(), .validity = array.validity(part).finish()};
}

void ColumnAudit::examine_part(const Array& array, RowRange part, uint64_t first_row, Findings& findings) const {
  const RowRange rows{first_row + part.begin, first_row + part.end};
  try {
    if (part.size() > 1 && !has_own_columns(*field_.type) &&
        decoded_bytes(array, part, Measure::kAtMost) > kPartBytes) {
      const uint64_t middle = part.begin + part.size() / 2;
      examine_part(array, {part.begin, middle}, first_row, findings);
      examine_part(array, {middle, part.end}, first_row, findings);
      return;
    }
    const Column column = decode_part(array, part);
    for (uint64_t begin = rows.begin, end = 0; begin < rows.end; begin = end) {
      end = rows.end;
      if (const auto zone = zone_from(begin); zone != zones_.end()) {
        end = std::min(end, zone->rows.begin > begin ? zone->rows.begin : zone->rows.end);
      }
      findings.summaries.push_back({{begin, end}, summarize(column, field_, {begin - rows.begin, end - rows.begin})});
    }
  } catch (const Error& error) {
    if (!is_damage(error)) throw;
    findings.failures.emplace_back(rows, error.what());
  }
}

void ColumnAudit::add(const Findings& findings) {
  for (const Zone& summary : findings.summaries) add_summary(summary);
  for (const auto& [rows, message] : findings.failures) {
    complete_ = false;
    report(rows, message);
  }
}

void ColumnAudit::add_summary(const Zone& summary) {
  merge_summary(found_whole_.statistics, summary.statistics);
  found_whole_.rows.end = summary.rows.end;

  const auto zone = zone_from(summary.rows.begin);
  if (zone == zones_.end() || zone->rows.begin > summary.rows.begin) return;
  // After rows that did not decode, what is gathered no longer starts where the zone does, and is never compared.
  if (summary.rows.begin == zone->rows.begin || summary.rows.begin != found_in_zone_.rows.end) {
    found_in_zone_ = {.rows = summary.rows};
  }
  merge_summary(found_in_zone_.statistics, summary.statistics);
  found_in_zone_.rows.end = summary.rows.end;
  if (found_in_zone_.rows == zone->rows) {
    compare(zone->statistics, found_in_zone_.statistics, "the zone map", zone->rows);
  }
}

void ColumnAudit::compare(const Statistics& recorded, const Statistics& found, std::string_view record, RowRange rows) {
  const auto report_bound = [&](const char* which, const Scalar& bound, const Scalar& value) {
    report(rows, format("{} gives {} as the {}, but {} occurs", record, shown(bound, *field_.type), which,
                        shown(value, *field_.type)));
  };
  if (is_known(recorded.min) && is_known(found.min) && found.min < comparable(recorded.min)) {
    report_bound("minimum", recorded.min, found.min);
  }
  if (is_known(recorded.max) && is_known(found.max) && found.max > comparable(recorded.max)) {
    report_bound("maximum", recorded.max, found.max);
  }
  // A bound that is called exact may be given as the answer to a query.
  const auto report_absent = [&](const char* which, const Scalar& bound) {
    report(rows, format("{} gives {} as the exact {}, but no row has it", record, shown(bound, *field_.type), which));
  };
  if (recorded.min_is_exact && is_known(recorded.min) &&
      (!is_known(found.min) || found.min > comparable(recorded.min))) {
    report_absent("minimum", recorded.min);
  }
  if (recorded.max_is_exact && is_known(recorded.max) &&
      (!is_known(found.max) || found.max < comparable(recorded.max))) {
    report_absent("maximum", recorded.max);
  }
  const auto compare_count = [&](const char* what, std::optional<uint64_t> claimed, std::optional<uint64_t> counted) {
    if (!claimed || !counted || *claimed == *counted) return;
    report(rows, format("{} counts {} {}, but there are {}", record, *claimed, what, *counted));
  };
  compare_count("nulls", recorded.null_count, found.null_count);
  compare_count("NaNs", recorded.nan_count, found.nan_count);
}

void ColumnAudit::report(RowRange rows, std::string_view message) {
  if (problems_.size() >= kListedProblems) {
    ++unlisted_;
  } else {
    problems_.push_back(format("{}: {}", place_of_rows(field_.name, rows), message));
  }
}

std::vector<std::string> ColumnAudit::finish() {
  if (complete_) compare(whole_, found_whole_.statistics, "the footer", found_whole_.rows);
  if (unlisted_ != 0) problems_.push_back(format("column \"{}\": and {} more", field_.name, unlisted_));
  return std::move(problems_);
}

}  // namespace tailrace
