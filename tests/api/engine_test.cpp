// What a query engine uses: filters that are built, columns by index, and splits that it narrows itself.
#include <doctest/doctest.h>

#include "api/engine_run.h"
#include "api/trips.h"
#include "support/errors.h"

namespace tailrace::testing {
namespace {

using enum Expr::Operator;

const ColumnPath kIdPath = {0};
const ColumnPath kCityPath = {1};

TEST_CASE("a filter that is built keeps the rows of the same one parsed") {
  const Expr early = Expr::compare(kIdPath, kLess, 10);
  const struct {
    const char* sql;
    Expr built;
  } cases[] = {
      {"id = 7", Expr::compare("id", kEqual, 7)},
      {"id <> 7", Expr::compare("id", kNotEqual, 7)},
      {"id < 10", early},
      {"id <= 10", Expr::compare(kIdPath, kLessOrEqual, 10)},
      {"id > 10.5", Expr::compare(kIdPath, kGreater, 10.5)},
      {"id >= 10", Expr::compare(kIdPath, kGreaterOrEqual, 10)},
      {"city <= city", Expr::compare_columns("city", kLessOrEqual, kCityPath)},
      {"city IS NULL", Expr::is_null(kCityPath)},
      {"id IN (3, 5, 1e9)", Expr::is_in(kIdPath, {3, 5, 1e9})},
      {"city NOT IN ('Oslo', NULL)", Expr::negation(Expr::is_in("city", {"Oslo", nullptr}))},
      {"city LIKE '_s%'", Expr::like(kCityPath, "_s%")},
      {"city LIKE 'Oslo!%' ESCAPE '!'", Expr::like(kCityPath, "Oslo!%", '!')},
      {"id < 10 AND city = 'Bern'", Expr::all_of({early, Expr::parse("city = 'Bern'")})},
      {"id < 10 OR city IS NULL", Expr::any_of({early, Expr::is_null("city")})},
      {"TRUE", Expr::all_of({})},
      {"FALSE", Expr::any_of({})},
      {"FALSE", Expr::is_in("id", {})},
  };
  const File file = open_string(written_trips("vortex", 100));
  for (const auto& c : cases) {
    INFO(c.sql);
    CHECK(values_of(file.scan({.where = c.built}).read()) ==
          values_of(file.scan({.where = Expr::parse(c.sql)}).read()));
  }
}

TEST_CASE("a mistake in a filter that is built names the column") {
  const File file = open_string(written_trips("vortex", 100));
  const auto message = [&](const Expr& where) { return message_of([&] { file.scan({.where = where}).count(); }); };
  CHECK(message(Expr::is_null("citi")) == "in the filter: there is no column \"citi\"; did you mean \"city\"?");
  CHECK(message(Expr::negation(Expr::parse("id > 0 AND citi IS NULL"))).starts_with("in the filter: there is no"));
  CHECK(message(Expr::is_null(ColumnPath{3})).ends_with("has the index 3, but the table has 3 fields"));
  CHECK(message(Expr::is_null(ColumnPath{1, 0})).ends_with("column \"city\" has 0 fields"));
  CHECK(message_of([] {
          for (Expr nested = Expr::is_null("id");;) nested = Expr::negation(nested);
        }) == "the filter is nested deeper than 1000 levels");
}

TEST_CASE("columns and statistics by index") {
  const File file = open_string(written_trips("vortex", 100));
  CHECK(values_of(file.scan({.column_paths = {{kCityPath, kIdPath}}}).read(), 1) == numbers(0, 100));
  CHECK(std::get<int64_t>(file.statistics_at(kIdPath).max.value()) == 99);
  CHECK(message_of([&] { file.statistics_at({}); }) == "the path of a column is empty");
  CHECK(message_of([&] { file.scan({.columns = {{"id"}}, .column_paths = {{kIdPath}}}).count(); }) ==
        "columns cannot be given with column_paths");
}

TEST_CASE("an engine narrows each split before it decodes any of it") {
  const Scan scan =
      open_string(trips_vortex()).scan({.where = Expr::parse("id >= 100000"), .column_paths = {{kIdPath, kCityPath}}});
  const EngineRun run(scan, EngineRun::Numbering::kAcrossFiles);
  const auto mark_even = [](ArrowArray* values, uint64_t* words) {
    const auto* ids = static_cast<const int64_t*>(values->buffers[1]);
    for (int64_t i = 0; i < values->length; ++i) words[i / 64] |= uint64_t{ids[i] % 2 == 0} << i % 64;
    values->release(values);
  };
  const EngineFilter even = run.filter(0, mark_even, /*keeps_nulls=*/false);
  const EngineFilter in_oslo = run.filter(Expr::compare(kCityPath, kEqual, "Oslo"));

  std::vector<int64_t> ids;
  while (std::optional<EngineSplit> split = run.claim()) {
    split->keep(even);
    split->keep(in_oslo);
    std::vector<int64_t> row_numbers(split->size());
    split->number_rows(0, 0, row_numbers);
    ArrowArray decoded;
    split->decode(0, 0, split->size(), &decoded);
    const auto* values = static_cast<const int64_t*>(decoded.buffers[1]);
    CHECK(std::equal(row_numbers.begin(), row_numbers.end(), values));
    ids.insert(ids.end(), values, values + decoded.length);
    decoded.release(&decoded);

    const std::optional<EngineCodes> cities = split->coded(1, 0, split->size());
    REQUIRE(cities);
    CHECK(std::ranges::count(cities->codes, cities->codes.front()) == split->size());
  }
  CHECK(ids == numbers(100'002, kTripRows, 6));
  CHECK(run.progress().done == kTripRows);
}

}  // namespace
}  // namespace tailrace::testing
