#include "array/distinct_values.h"

#include <doctest/doctest.h>

#include <map>
#include <random>
#include <string>
#include <vector>

namespace tailrace {
namespace {

/// Strings with offsets, or values of a fixed width, in which every seventh row is null if `nulls`.
Column column_of(const std::vector<std::string>& values, unsigned width, bool nulls) {
  Vector<std::byte> bytes;
  Vector<int32_t> offsets(1, 0);
  Bitmap valid(values.size(), true);
  Column column{.size = values.size()};
  for (size_t row = 0; row < values.size(); ++row) {
    bytes.append(bytes_of(values[row]));
    offsets.push_back(static_cast<int32_t>(bytes.size()));
    if (nulls && row % 7 == 0) valid.set(row, false);
  }
  column.null_count = values.size() - valid.view().count_set();
  if (nulls) column.validity = valid.finish();
  if (width == DistinctValues::kStrings) {
    column.offsets = offsets.finish();
    column.data.push_back(bytes.finish());
  } else {
    column.values = bytes.finish();
  }
  return column;
}

TEST_CASE("distinct values are numbered by their first appearance") {
  std::mt19937 random(1);
  for (const unsigned width : {DistinctValues::kStrings, 1U, 2U, 4U, 8U, 16U, 32U}) {
    for (const bool nulls : {false, true}) {
      INFO("width ", width, ", nulls ", nulls);
      // Mostly zeros, so that values differ only in their length or in one byte.
      std::vector<std::string> values(3000);
      for (std::string& value : values) {
        value.assign(width == DistinctValues::kStrings ? random() % 20 : width, '\0');
        if (!value.empty()) value[random() % value.size()] = static_cast<char>(random() % 40);
      }
      const Column column = column_of(values, width, nulls);

      DistinctValues distinct(width);
      std::vector<uint32_t> codes(values.size(), UINT32_MAX);
      REQUIRE(distinct.encode(column, {0, 1001}, codes.data()) == 1001);
      REQUIRE(distinct.encode(column, {1001, 3000}, codes.data() + 1001) == 1999);

      std::map<std::string, uint32_t> known;
      std::vector<uint32_t> expected;
      expected.reserve(values.size());
      for (size_t row = 0; row < values.size(); ++row) {
        expected.push_back(column.is_valid(row) ? known.emplace(values[row], known.size()).first->second : 0);
      }
      CHECK(codes == expected);
      REQUIRE(distinct.size() == known.size());
      CHECK(std::ranges::all_of(known, [&](const auto& pair) { return distinct.entry(pair.second) == pair.first; }));
    }
  }
}

TEST_CASE("coding stops at the row that would break a limit") {
  const Column column = column_of({"ab", "cde", "ab", "f", "cde"}, DistinctValues::kStrings, false);
  for (const DistinctValues::Limits limits : {DistinctValues::Limits{.entries = 2}, {.bytes = 5}}) {
    DistinctValues distinct(DistinctValues::kStrings, limits);
    uint32_t codes[5];
    CHECK(distinct.encode(column, {0, 5}, codes) == 3);
    CHECK(text_of(distinct.bytes()) == "abcde");
    distinct.clear();
    CHECK(distinct.encode(column, {3, 5}, codes) == 2);
    CHECK(text_of(distinct.entries().data[0].span()) == "fcde");
  }
}

}  // namespace
}  // namespace tailrace
