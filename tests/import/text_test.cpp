// What the values should be is tested from Python. These tests are for the sanitizers.
#include <doctest/doctest.h>

#include <random>

#include "import/byte_finder.h"
#include "import/import.h"
#include "support/errors.h"
#include "support/simd.h"

namespace tailrace {
namespace {

uint64_t decode_all(const Input& input) {
  const std::vector<Field>& fields = input.schema().type->fields;
  InputRequest request;
  for (uint32_t i = 0; i < fields.size(); ++i) request.columns.push_back({i});
  const auto cursor = input.scan(request)->cursor();
  uint64_t rows = 0;
  while (const std::optional<InputSplit> split = cursor->next({rows, UINT64_MAX})) {
    for (size_t i = 0; i < fields.size(); ++i) decode(*split->columns[i], split->columns[i]->all_rows(), fields[i]);
    rows = split->rows.end;
  }
  return rows;
}

TEST_CASE("text that can be opened can be read to its end") {
  const struct {
    std::string_view text;
    bool is_json;
  } samples[] = {
      {"Title\n\nid;name;price;at\r\n1;\"a \"\"b\"\"\";1.234,5;25.03.2026 18:30\r\n2;é;NA;01.01.2026\n", false},
      {"a, b, c\n1e5, true, 3/25/2026 6:30 PM\n99999999999999999999, , 2026-01-01T00:00:00.123456789\n", false},
      {"a\tb\n\"x\" y\t18:30:05\n\"\"\t7:00\n", false},
      {R"([{"a": 1, "b": {"c": ["x\n", null]}}, {"b": {"d": [[1.5], []]}, "a": "\u00e9", "e": true}])", true},
      {"{\"a\": [{\"b\": 1}, {}], \"c\": -1e3}\n{\"a\": null, \"c\": {\"d\": []}}\n", true},
  };
  constexpr std::string_view kBytes = "\",;\t\n\r {}[]:\\019.-e/a\xC3";
  std::mt19937 random(3);
  unsigned opened = 0;
  for (int round = 0; round < 2000; ++round) {
    const auto& sample = samples[round % std::size(samples)];
    std::string text(sample.text);
    for (unsigned edits = random() % 4; edits > 0 && !text.empty(); --edits) {
      text.replace(random() % text.size(), random() % 3, random() % 2, kBytes[random() % kBytes.size()]);
    }
    INFO(text);
    const FileBytes bytes(Buffer::copy_of(bytes_of(text)), "sample");
    InputPtr input;
    if (testing::error_of([&] { input = sample.is_json ? open_json(bytes) : open_csv(bytes); })) continue;
    ++opened;
    CHECK(decode_all(*input) == input->num_rows());
  }
  CHECK(opened > 1000);
}

TEST_CASE("special bytes are found from any position") {
  std::mt19937 random(4);
  std::string text(9000, ' ');
  for (int i = 0; i < 400; ++i) text[random() % text.size()] = "abcdx"[i % 5];
  testing::for_each_simd_level([&] {
    ByteFinder finder(text, {'a', 'b', 'c', 'd'});
    for (int i = 0; i < 300; ++i) {
      const size_t position = random() % (text.size() + 2);
      finder.seek(position);
      CHECK(finder.next() == std::min(text.find_first_of("abcd", position), text.size()));
    }
  });
}

}  // namespace
}  // namespace tailrace
