#include "kernels/plain_cells.h"

#include <doctest/doctest.h>

#include <bit>
#include <random>
#include <regex>

#include "support/simd.h"
#include "values/calendar.h"
#include "values/parse.h"

namespace tailrace::kernels {
namespace {

/// Cells in which each '#' of a pattern is a random digit, and now and then a character is wrong or missing.
std::vector<std::string> cells_like(std::initializer_list<std::string_view> patterns) {
  constexpr std::string_view kWrong = "0-+.,:/ TZe\xB0";
  std::mt19937 random(1);
  std::vector<std::string> cells(3001);
  for (std::string& cell : cells) {
    cell = patterns.begin()[random() % patterns.size()];
    for (char& c : cell) c = c == '#' ? static_cast<char>('0' + random() % 10) : c;
    if (random() % 4 == 0)
      cell.replace(random() % cell.size(), random() % 2, random() % 2, kWrong[random() % kWrong.size()]);
    if (random() % 3 == 0) cell.resize(random() % (cell.size() + 1));
  }
  return cells;
}

/// A kernel reads the cells for which `expected` gives a value, but for the first of each shape, and no others.
template <class T, class Kernel, class Expected>
void check_kernel(const std::vector<std::string>& cells, const Kernel& kernel, const Expected& expected) {
  std::string text;
  std::vector<TextRange> ranges;
  std::vector<std::optional<T>> values;
  for (const std::string& cell : cells) {
    ranges.push_back({static_cast<uint32_t>(text.size()), static_cast<uint32_t>(cell.size())});
    values.push_back(expected(cell));
    text += cell;
  }
  text.append(32, '7');
  testing::for_each_simd_level([&] {
    SeenShapes seen{};
    int firsts = 0;
    for (size_t first = 0; first < cells.size(); first += kGroupCells) {
      const auto group = std::span(ranges).subspan(first, std::min(kGroupCells, cells.size() - first));
      T out[kGroupCells + 16];
      const UnreadCells unread = kernel(CellGroup{text.data(), group}, seen, out);
      for (size_t i = 0; i < group.size(); ++i) {
        INFO(cells[first + i]);
        const bool is_left = (unread.left >> i & 1) != 0;
        REQUIRE(((unread.empty >> i & 1) != 0) == cells[first + i].empty());
        if (is_left) {
          firsts += values[first + i].has_value();
        } else {
          REQUIRE(std::optional(out[i]) == (cells[first + i].empty() ? T{0} : values[first + i]));
        }
      }
    }
    for (const uint64_t word : seen) firsts -= std::popcount(word);
    CHECK(firsts == 0);
  });
}

std::optional<ParsedTimestamp> datetime_if_like(const std::string& cell, const std::regex& form) {
  const bool is_plain = std::regex_match(cell, form) && cell.substr(5, 5) != "02-29";
  return is_plain ? parse_timestamp(cell) : std::nullopt;
}

TEST_CASE("plain integers are read as they are one at a time") {
  const std::regex form("0|-?[1-9][0-9]{0,14}");
  check_kernel<int64_t>(
      cells_like({"##", "-########", "#################", "-################"}), read_plain_integers,
      [&](const std::string& cell) { return std::regex_match(cell, form) ? parse_int64(cell) : std::nullopt; });
}

TEST_CASE("plain doubles are read as they are one at a time") {
  const std::regex form(R"(-?(0|[1-9][0-9]{0,6})(\.[0-9]{1,7})?)");
  check_kernel<double>(
      cells_like({"#.##", "-0.########", "####.####", "-#######.#######", "########.#"}),
      [](CellGroup group, SeenShapes& seen, double* out) { return read_plain_doubles(group, '.', seen, out); },
      [&](const std::string& cell) { return std::regex_match(cell, form) ? parse_double(cell) : std::nullopt; });
}

TEST_CASE("plain dates and timestamps are read as they are one at a time") {
  const std::string day = R"((1[7-9]|2[01])\d\d-\d\d-\d\d)";
  const std::regex date(day);
  check_kernel<int32_t>(cells_like({"1###-0#-2#", "2###-1#-0#", "20##-0#-3#", "2#00-0#-01"}), read_plain_dates,
                        [&](const std::string& cell) -> std::optional<int32_t> {
                          const auto datetime = datetime_if_like(cell, date);
                          return datetime ? std::optional<int32_t>(datetime->seconds / kSecondsPerDay) : std::nullopt;
                        });
  const std::regex timestamp(day + R"([ T]\d\d:\d\d:[0-5]\d(\.\d{1,6})?Z?)");
  check_kernel<int64_t>(cells_like({"19##-0#-1# 2#:##:##", "20##-0#-2#T1#:3#:0#Z", "19##-11-1# 0#:5#:5#.###Z",
                                    "2###-12-3#T1#:0#:1#.#######"}),
                        read_plain_timestamps, [&](const std::string& cell) -> std::optional<int64_t> {
                          const auto datetime = datetime_if_like(cell, timestamp);
                          return datetime ? std::optional(datetime->seconds * 1'000'000 + datetime->nanoseconds / 1000)
                                          : std::nullopt;
                        });
}

}  // namespace
}  // namespace tailrace::kernels
