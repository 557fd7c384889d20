#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "array/operators.h"
#include "expr/bind.h"
#include "expr/like.h"
#include "expr/literal_array.h"
#include "support/errors.h"
#include "support/simd.h"

namespace tailrace {
namespace {

using testing::error_of;
using testing::message_of;

const Field kSchema = make_schema({{"n", number_type(NumberType::kI32, true)},
                                   {"x", number_type(NumberType::kF64, true)},
                                   {"city", utf8_type(true)},
                                   {"date", temporal_type(Kind::kDate, TimeUnit::kDay)}});

std::shared_ptr<const Filter> bound(std::string_view sql, const std::vector<Literal>& params = {}) {
  return bind_filter(Expr::parse(sql, params), kSchema);
}

TEST_CASE("a mistake is named, with its place") {
  const struct {
    const char* sql;
    const char* message;
  } cases[] = {
      {"", "character 1: expected a column or a value, but the filter ends"},
      {"n > AND x", "character 5: expected a column or a value\n  n > AND x\n      ^"},
      {"city = 'é' n", "character 12: expected AND, OR or the end"},
      {"(n > 1", "character 7: expected \")\""},
      {"city = 'Oslo", "character 8: this quote is never closed"},
      {"n = 10px", "character 5: expected a number"},
      {"n NOT 3", "character 7: expected IN, LIKE or BETWEEN"},
      {"lower(city) = 'a'", "character 1: filters have no functions"},
      {"n = ?", "character 5: no param is left"},
      {"date = DATE '2023-02-29'", "character 13: expected a date"},
      {"n > 1 OR citty = 'a'", "character 10: there is no column \"citty\"; did you mean \"city\"?"},
      {"city = 5", "character 8: the number 5 is no value of string, the type of column \"city\""},
      {"n IN (1, 'one')", "character 10: the text 'one' is no value of int32"},
      {"n < city", "character 5: cannot compare column \"n\" (int32) with column \"city\" (string)"},
      {"n", "character 1: column \"n\" is int32, so it needs a comparison"},
      {"n LIKE '1%'", "character 1: LIKE applies only to text"},
      {"city LIKE 'a!' ESCAPE '!'", "character 11: the pattern ends with its escape character"},
  };
  for (const auto& c : cases) {
    CHECK_THROWS_WITH(bound(c.sql), doctest::Contains(c.message));
    CHECK(error_of([&] { bound(c.sql); }) == ErrorCode::kInvalidArgument);
  }
  CHECK(message_of([] { bound("n = 1", {1}); }) == "the filter has 0 \"?\" for 1 params");
}

TEST_CASE("nesting is accepted up to its limit") {
  std::string sql = "n = 0";
  for (int level = 0; level < 1000; ++level) sql = format("x > 1 {} ({})", level % 2 == 0 ? "AND" : "OR", sql);
  CHECK(bound(sql)->columns().size() == 2);
  CHECK(error_of([&] { bound("(" + sql + ")"); }) == ErrorCode::kLimit);
}

TEST_CASE("a zone's statistics say that none, some or all of its rows match") {
  using enum Verdict;
  const Statistics integers{Int256(10), Int256(20), 0};
  const Statistics perhaps_null{Int256(10), Int256(20)};
  const Statistics floats{-0.0, 5.0, 0, 0};
  const Statistics perhaps_nan{-0.0, 5.0, 0};
  const Statistics strings{std::string("Bern"), std::string("Oslo"), 0};
  const Statistics nulls{.null_count = 100};
  const struct {
    const char* sql;
    Statistics statistics;
    Verdict verdict;
  } cases[] = {
      {"n = 20", integers, kSome},
      {"n > 20", integers, kNone},
      {"n <= 20", integers, kAll},
      {"n <= 20", perhaps_null, kSome},
      {"n <> 15", integers, kSome},
      {"n <> 21", integers, kAll},
      {"n < 10.5", integers, kSome},
      {"n NOT BETWEEN 10 AND 20", integers, kNone},
      {"n IN (9, 21, 15.5)", integers, kNone},
      {"n IN (9, 15)", integers, kSome},
      {"n IN (10, 20)", integers, kSome},
      {"n IS NULL", integers, kNone},
      {"n IS NULL", {}, kSome},
      {"n IS NULL", nulls, kAll},
      {"n IS NOT NULL", nulls, kNone},
      {"n <> 1", nulls, kNone},
      {"n > 99", {.min = Int256(10)}, kSome},
      {"n > 5", {.min = Int256(10), .null_count = 0}, kSome},
      {"n < 5", {.min = Int256(10)}, kNone},
      {"n > 20 OR n IS NULL", integers, kNone},
      {"n > 20 OR n IS NOT NULL", integers, kAll},
      {"n > 15 AND n IS NOT NULL", integers, kSome},
      {"x > 5", floats, kNone},
      {"x > 5", perhaps_nan, kSome},
      {"NOT x <= 5", perhaps_nan, kSome},
      {"x < 0", perhaps_nan, kNone},
      {"x <= 0", floats, kSome},
      {"x <= 5", floats, kAll},
      {"x <= 5", perhaps_nan, kSome},
      {"x >= 0", perhaps_nan, kAll},
      {"x = 'NaN'", floats, kNone},
      {"city LIKE 'P%s'", strings, kNone},
      {"city LIKE 'Os%'", strings, kSome},
      {"city LIKE '%x%'", strings, kSome},
      {"city NOT LIKE 'P%s'", strings, kSome},
      {"city > 'Oslo'", strings, kNone},
      {"city >= 'B'", strings, kAll},
  };
  for (const auto& c : cases) {
    INFO(c.sql);
    const auto zones = [&](const ColumnPath&, RowRange) { return std::vector<Zone>{{{100, 200}, c.statistics}}; };
    Verdicts expected;
    append_verdict(expected, {50, 100}, kSome);
    append_verdict(expected, {100, 200}, c.verdict);
    append_verdict(expected, {200, 250}, kSome);
    CHECK((bound(c.sql)->pruner()->judge({50, 250}, {.zones = {zones}}) == expected));
  }
}

TEST_CASE("a filter that wants a few values probes for them") {
  const struct {
    const char* sql;
    std::vector<Scalar> values;
  } cases[] = {
      {"n = 7", {Int256(7)}},
      {"n IN (9, -3, 10)", {Int256(-3), Int256(9), Int256(10)}},
      {"x IN (-1.5, -0.0)", {-1.5, 0.0}},
      {"city = 'Oslo'", {std::string("Oslo")}},
      {"n > 7", {}},
      {"n <> 7", {}},
      {"x IN (1, 'NaN')", {}},
      {"city LIKE 'Oslo%'", {}},
  };
  for (const auto& c : cases) {
    INFO(c.sql);
    std::vector<Scalar> asked;
    const auto probe = [&](const ColumnPath&, std::span<const Scalar> values, RowRange) {
      asked.assign(values.begin(), values.end());
      return std::vector<RowRange>{{10, 20}};
    };
    const PrunerPtr pruner = bound(c.sql)->pruner();
    const Verdicts verdicts = pruner->judge({0, 20}, {.probe = probe});
    CHECK((asked == c.values));
    CHECK(pruner->probed_columns().empty() == c.values.empty());
    CHECK((verdicts.front().verdict == (c.values.empty() ? Verdict::kSome : Verdict::kNone)));
    CHECK((verdicts.back().verdict == Verdict::kSome));
  }
}

bool is_like(std::u32string_view text, std::u32string_view pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '%') return is_like(text, pattern.substr(1)) || (!text.empty() && is_like(text.substr(1), pattern));
  return !text.empty() && (pattern[0] == '_' || pattern[0] == text[0]) && is_like(text.substr(1), pattern.substr(1));
}

TEST_CASE("LIKE agrees with its definition, also across the ends of rows") {
  std::mt19937 random(1);
  const auto make = [&](std::u32string_view alphabet, size_t max_size) {
    std::pair<std::u32string, std::string> made;
    for (size_t size = random() % (max_size + 1); size > 0; --size) {
      made.first += alphabet[random() % alphabet.size()];
      made.second += made.first.back() == U'é' ? "é" : std::string(1, static_cast<char>(made.first.back()));
    }
    return made;
  };
  std::vector<std::u32string> texts;
  std::vector<ArrayPtr> rows;
  for (int i = 0; i < 200; ++i) {
    const auto [characters, bytes] = make(U"abé", 9);
    texts.push_back(characters);
    rows.push_back(literal_array(bytes, kSchema.type->fields[2]));
  }
  const ArrayPtr chunks = concatenate(utf8_type(), rows);
  const Column column = decode(*chunks, chunks->all_rows(), {.type = utf8_type()});

  testing::for_each_simd_level([&] {
    for (int i = 0; i < 300; ++i) {
      const auto [characters, pattern] = make(U"abé%%_", 6);
      const Bitmap marks = make_like_test(LikePattern(pattern, std::nullopt))->matches(column);
      size_t row = 0;
      while (row < texts.size() && marks[row] == is_like(texts[row], characters)) ++row;
      CHECK_MESSAGE(row == texts.size(), pattern);
    }
  });
}

TEST_CASE("a literal comes back from its array") {
  const auto round_trip = [](const Literal& literal, const TypePtr& type) {
    return literal_at(*literal_array(literal, {"c", type}), 0).value();
  };
  CHECK(std::get<bool>(round_trip(true, bool_type())));
  CHECK(std::get<uint64_t>(round_trip(UINT64_MAX, number_type(NumberType::kU64))) == UINT64_MAX);
  CHECK(std::get<int64_t>(round_trip(-3.0, number_type(NumberType::kI8))) == -3);
  CHECK(std::get<double>(round_trip(0.1, number_type(NumberType::kF32))) == double{0.1F});
  CHECK(std::isnan(std::get<double>(round_trip("NaN", number_type(NumberType::kF16)))));
  CHECK(std::get<Literal::Decimal>(round_trip(-1.5, decimal_type(50, 2))).text == "-1.50");
  CHECK(std::get<std::string>(round_trip("", utf8_type())).empty());
  CHECK(std::get<Literal::Binary>(round_trip("ab", fixed_binary_type(2))).bytes == "ab");
  CHECK(std::get<Literal::Date>(round_trip("1969-12-31", temporal_type(Kind::kDate, TimeUnit::kDay))).days == -1);
  const TypePtr list = list_type({"item", number_type(NumberType::kI8, true)});
  CHECK(std::get<Literal::List>(round_trip(Literal::List{{1, nullptr}}, list)).items.at(1).is_null());

  const std::pair<Literal, TypePtr> misfits[] = {
      {128, number_type(NumberType::kI8)},
      {0.5, number_type(NumberType::kI8)},
      {1e300, number_type(NumberType::kF32)},
      {100, decimal_type(4, 2)},
      {"abc", fixed_binary_type(2)},
      {1, list},
      {"2020-01-01 12:00:00", temporal_type(Kind::kDate, TimeUnit::kDay)},
  };
  for (const auto& misfit : misfits) {
    CHECK(error_of([&] { round_trip(misfit.first, misfit.second); }) == ErrorCode::kInvalidArgument);
  }
}

}  // namespace
}  // namespace tailrace
