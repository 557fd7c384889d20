#include <doctest/doctest.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <random>

#include "codecs/base64.h"
#include "values/calendar.h"
#include "values/parse.h"
#include "values/print.h"
#include "values/shortest.h"

namespace tailrace {
namespace {

/// The standard library's answer, taken apart.
template <class Float>
std::pair<uint64_t, int> standard_shortest(Float value) {
  char text[32];
  std::string digits(text, std::to_chars(text, std::end(text), value, std::chars_format::scientific).ptr);
  const int exponent = std::stoi(digits.substr(digits.find('e') + 1));
  digits.resize(digits.find('e'));
  std::erase(digits, '.');
  return {std::stoull(digits), exponent + 1 - static_cast<int>(digits.size())};
}

std::pair<uint64_t, int> parts(ShortestDecimal number) { return {number.digits, number.exponent}; }

TEST_CASE("the shortest digits are the standard library's, at every exponent") {
  std::mt19937_64 random(1);
  for (uint64_t exponent = 0; exponent < 2047; ++exponent) {
    for (uint64_t i = 0; i < 48; ++i) {
      // Powers of two and their neighbours, then values with few bits, which have ties, then any.
      const uint64_t bits = i < 8 ? i - 4 : i < 28 ? random() << (random() % 52) : random();
      const auto wide = std::bit_cast<double>(exponent << 52 | (bits & low_bits(52)));
      REQUIRE(parts(shortest_double(wide)) == standard_shortest(wide));
      const auto narrow = std::bit_cast<float>(static_cast<uint32_t>(exponent % 255 << 23 | (bits & low_bits(23))));
      REQUIRE(parts(shortest_float(narrow)) == standard_shortest(narrow));
    }
  }
}

TEST_CASE("every half float reads back") {
  for (uint16_t bits = 0; bits < 0x7c00; ++bits)
    REQUIRE(float_to_half(*parse_float(printed(print_half, bits))) == bits);
}

TEST_CASE("values are spelt as documented") {
  const Int256 least = -Int256::from_bytes(std::string(31, '\xff').append("\x7f").data(), 32) - 1;
  const std::pair<std::string, const char*> cases[] = {
      {printed(print_signed, INT64_MIN), "-9223372036854775808"},
      {printed(print_unsigned, UINT64_MAX), "18446744073709551615"},
      {printed(print_double, 3.0), "3.0"},
      {printed(print_double, -0.0), "-0.0"},
      {printed(print_double, 0.00001), "0.00001"},
      {printed(print_double, 1.5e-6), "1.5e-6"},
      {printed(print_double, 9007199254740992.0), "9007199254740992.0"},
      {printed(print_double, 1e16), "1e16"},
      {printed(print_double, 5e-324), "5e-324"},
      {printed(print_double, -2.2250738585072014e-308), "-2.2250738585072014e-308"},
      {printed(print_double, -INFINITY), "-Infinity"},
      {printed(print_float, 0.1F), "0.1"},
      {printed(print_half, float_to_half(0.1F)), "0.1"},
      {printed(print_half, float_to_half(65504)), "65500.0"},
      {printed(print_positional, shortest_double(1125899906842624.25, Tie::kEven)), "1125899906842624.2"},
      {printed(print_positional, shortest_double(1125899906842624.25, Tie::kLarger)), "1125899906842624.3"},
      {printed(print_decimal, Int256(1250), 2), "12.50"},
      {printed(print_decimal, Int256(-4), 3), "-0.004"},
      {printed(print_decimal, Int256(42), -3), "42000"},
      {printed(print_decimal, Int256(0), -3), "0"},
      {printed(print_decimal, least, 76),
       "-5.7896044618658097711785492504343953926634992332820282019728792003956564819968"},
      {printed(print_date, 19'782), "2024-02-29"},
      {printed(print_date, -719'529), "-0001-12-31"},
      {printed(print_date, 2'932'897), "+10000-01-01"},
      {printed(print_time, 86'399'500'000, TimeUnit::kMicro), "23:59:59.500"},
      {printed(print_time, -360'001, TimeUnit::kSecond), "-100:00:01"},
      {printed(print_timestamp, -1, TimeUnit::kNano), "1969-12-31T23:59:59.999999999"},
      {printed(print_utc_timestamp, INT64_MIN, TimeUnit::kSecond), "-292277022657-01-27T08:29:52Z"},
      {printed(print_duration, -250, TimeUnit::kMilli), "-PT0.250S"},
      {printed(print_interval, 14, -3, 500'000'000), "P14M-3DT0.500S"},
      {printed(print_interval, 0, 0, 0), "PT0S"},
      {printed(print_interval, INT32_MIN, INT32_MIN, INT64_MIN), "P-2147483648M-2147483648DT-9223372036.854775808S"},
      {encode_base64(bytes_of("")), ""},
      {encode_base64(bytes_of("f")), "Zg=="},
      {encode_base64(bytes_of("fooba")), "Zm9vYmE="},
      {encode_base64(bytes_of("\xfb\xff\xfe")), "+//+"},
  };
  for (const auto& [found, expected] : cases) CHECK(found == expected);
}

TEST_CASE("the calendar is the standard library's") {
  for (int64_t day = -900'000; day < 900'000; day += std::abs(day) < 30'000 ? 1 : 29) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(day))};
    const CivilDate date = civil_from_days(day);
    REQUIRE(date == CivilDate{int{expected.year()}, unsigned{expected.month()}, unsigned{expected.day()}});
    REQUIRE(days_from_civil(date) == day);
    REQUIRE(parse_date(printed(print_date, day)) == day);
  }
}

TEST_CASE("numbers are parsed whole or not at all") {
  CHECK(parse_int64("+007") == 7);
  CHECK(parse_int64("-9223372036854775808") == INT64_MIN);
  CHECK(parse_uint64("18446744073709551615") == UINT64_MAX);
  CHECK(parse_double("-1e999") == -INFINITY);
  CHECK(parse_double("1e-999") == 0.0);
  CHECK(parse_double("+.5") == 0.5);
  CHECK(std::isnan(*parse_float("NaN")));
  CHECK(!parse_int64("9223372036854775808"));
  CHECK(!parse_uint64("-1"));
  for (const char* wrong : {"", "+", "+-1", " 1", "1 ", "0x1F", "1e", ".", "1,5", "nan(1)"}) {
    INFO(wrong);
    CHECK((!parse_int64(wrong) && !parse_uint64(wrong) && !parse_double(wrong) && !DecimalText::parse(wrong)));
  }
}

TEST_CASE("a decimal's text is exact at any scale") {
  const struct {
    const char* text;
    int64_t integer_digits, own_scale;
    int scale;
    Int256 floor;
    bool exact;
  } cases[] = {
      {"012.50", 2, 2, 1, 125, true},
      {"-12.51", 2, 2, 1, -126, false},
      {"0.05", 0, 2, 4, 500, true},
      {"1e-3", 0, 3, 2, 0, false},
      {"42000", 5, 0, -3, 42, true},
      {"1E+30", 31, 0, 45, Int256::power_of_ten(75), true},
      {"-1E+30", 31, 0, 46, -Int256::power_of_ten(76), false},
      {"0e999999999999999999999", 0, 0, 5, 0, true},
  };
  for (const auto& c : cases) {
    INFO(c.text);
    const DecimalText number = *DecimalText::parse(c.text);
    CHECK(number.integer_digits() == c.integer_digits);
    CHECK(number.scale() == c.own_scale);
    CHECK((number.at_scale(c.scale).floor == c.floor));
    CHECK(number.at_scale(c.scale).exact == c.exact);
  }
}

TEST_CASE("timestamps are parsed with their offsets") {
  for (const char* text : {"1970-01-02T00:00:00.25", "1970-1-2 0:00:00.250Z", "1970-01-02 05:30:00.25+05:30",
                           "1970-01-01T23:00:00.2500000000 -01", "1970-01-02t00:00:00.25 UTC"}) {
    INFO(text);
    const auto datetime = parse_timestamp(text);
    REQUIRE(datetime);
    CHECK(datetime->seconds == kSecondsPerDay);
    CHECK(datetime->nanoseconds == 250'000'000);
  }
  for (const char* wrong :
       {"2023-02-29", "2024-13-01", "24-01-01", "2024-01-01T", "2024-01-01 24:00", "2024-01-01 12:00+1",
        "2024-01-01 12:00:00.", "2024-01-01 12:00:00.0000000001", "2024-01-01 12:00 "}) {
    INFO(wrong);
    CHECK(!parse_timestamp(wrong));
  }
  CHECK(parse_time("7:05")->nanoseconds == 25'500 * kNanosPerSecond);
}

}  // namespace
}  // namespace tailrace
