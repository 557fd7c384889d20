#include <doctest/doctest.h>

#include "encodings/serialize.h"
#include "support/errors.h"

namespace tailrace {
namespace {

constexpr uint64_t kPage = pco::kPageValues;
constexpr uint64_t kRows = 3 * kPage;

uint32_t value_at(uint64_t row) { return static_cast<uint32_t>(row * row % 1009); }

std::vector<pco::Chunk> three_pages() {
  std::vector<uint32_t> values(kRows);
  for (uint64_t row = 0; row < kRows; ++row) values[row] = value_at(row);
  return pco::compress(std::as_bytes(std::span(values)), NumberType::kU32, {});
}

ArrayPtr parse(const StoredNode& node, NumberType type = NumberType::kU32) {
  return parse_array(node, number_type(type), kRows);
}

void check_rows(const Array& array, RowRange rows) {
  std::vector<uint32_t> values(rows.size());
  array.read_fixed(rows, values.data());
  for (uint64_t i = 0; i < rows.size(); ++i) {
    if (values[i] != value_at(rows.begin + i)) FAIL("row ", rows.begin + i, " is ", values[i]);
  }
}

TEST_CASE("Pco reads rows in any order, within pages and across them") {
  const ArrayPtr array = parse(store_pco(three_pages()));
  const RowRange reads[] = {{5000, 5001}, {10, 300}, {299, kPage + 7}, {kPage - 1, kRows - 1}, {0, kRows}, {0, 1}};
  for (const RowRange rows : reads) check_rows(*array, rows);
}

TEST_CASE("Pco decodes only the pages that are asked for, as far as they are") {
  std::vector<pco::Chunk> chunks = three_pages();
  Buffer& middle = chunks[0].pages[1].bytes;
  middle = middle.slice(0, middle.size() / 2);
  const ArrayPtr array = parse(store_pco(chunks));
  check_rows(*array, {0, kPage + 100});
  check_rows(*array, {2 * kPage, kRows});
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK(testing::message_of([&] { index_at(*array, 2 * kPage - 1); }).starts_with("vortex.pco: page 1: a page ends"));
  }
}

TEST_CASE("Pco checks its counts") {
  const struct {
    uint32_t first_page_values;
    NumberType type;
    const char* fault;
  } cases[] = {
      {0, NumberType::kU32, "page 0 has no values"},
      {pco::kMaxChunkValues, NumberType::kU32, "chunk 0 has over 262144 values"},
      {kPage + 1, NumberType::kU32, "found 24577 values for 24576 rows"},
      {kPage, NumberType::kU8, "16, 32 or 64 bits"},
  };
  std::vector<pco::Chunk> chunks = three_pages();
  for (const auto& c : cases) {
    chunks[0].pages[0].value_count = c.first_page_values;
    const std::string message = testing::message_of([&] { parse(store_pco(chunks), c.type); });
    CHECK_MESSAGE(message.starts_with("vortex.pco: "), message);
    CHECK_MESSAGE(message.find(c.fault) != std::string::npos, message);
  }
}

}  // namespace
}  // namespace tailrace
