// What the values should be is tested from Python. These tests are for the sanitizers.
#include <doctest/doctest.h>

#include <random>

#include "import/byte_finder.h"
#include "import/csv_splitter.h"
#include "import/import.h"
#include "kernels/text_structure.h"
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
    Scheduler scheduler(Context{});
    const TextOptions options{.skips_bad_rows = round % 3 == 0};
    const TextFormat text_format = sample.is_json ? TextFormat::kJson : TextFormat::kCsv;
    if (testing::error_of([&] { input = open_text(bytes, text_format, options, scheduler); })) continue;
    ++opened;
    CHECK(decode_all(*input) == input->num_rows());  // From what the survey kept,
    CHECK(decode_all(*input) == input->num_rows());  // and from the text.
  }
  CHECK(opened > 1000);
}

std::string random_text(std::mt19937& random, std::span<const std::string_view> pieces) {
  std::string text;
  for (unsigned count = random() % 150; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

TEST_CASE("vector code and a look at the end find the records that the splitter does") {
  constexpr std::string_view kPieces[] = {"ab,",  "\"x,\n\",", "\"\"\"\r\"\n", ",",     "\n",
                                          "\r\n", "\"\",",     "c\r",          "5\" x,"};
  std::mt19937 random(5);
  const CsvDialect dialect;
  testing::for_each_simd_level([&] {
    for (int round = 0; round < 300; ++round) {
      const std::string text = random_text(random, std::span(kPieces).first(std::size(kPieces) - round % 2)) + "z\n";
      INFO(text);
      std::vector<uint32_t> expected;
      std::vector<size_t> record_ends{0};
      for (CsvSplitter splitter(text, dialect, true); splitter.next(); record_ends.push_back(splitter.end())) {
        for (const Cell cell : splitter.cells()) {
          expected.push_back(cell.begin + cell.size + (cell.begin > 0 && text[cell.begin - 1] == '"'));
        }
      }
      kernels::CsvScan scan{',', '"'};
      std::vector<uint32_t> found(text.size() + 64);
      size_t count = 0;
      while (scan.position < text.size()) count += kernels::find_csv_separators(text, 64, scan, found.data() + count);
      found.resize(count);
      CHECK(scan.is_regular == (text.find('5') == text.npos));
      if (scan.is_regular) CHECK(found == expected);

      const std::string_view start = std::string_view(text).substr(0, random() % text.size());
      if (start.ends_with('\r')) continue;
      CHECK(find_last_csv_record_end(start, dialect) == *--std::ranges::upper_bound(record_ends, start.size()));
    }
  });
}

TEST_CASE("objects end at braces outside strings") {
  constexpr std::string_view kPieces[] = {"}", "{", "\\\"", "\\\\", "x"};
  std::mt19937 random(6);
  testing::for_each_simd_level([&] {
    for (int round = 0; round < 200; ++round) {
      const auto object = [&] { return R"({"a":{")" + random_text(random, kPieces) + "\":1}}"; };
      const std::string first = object();
      const std::string whole = first + "," + object();
      const std::string next = object();
      const kernels::JsonObjectEnds ends =
          kernels::find_json_object_ends(whole + next.substr(0, random() % next.size()));
      CHECK(ends.first == first.size());
      CHECK(ends.last == whole.size());
    }
  });
}

TEST_CASE("a survey on threads keeps to its share of memory, tells its progress, and can be stopped") {
  std::string text = "n,s\n";
  for (int row = 0; row < 300'000; ++row) text += format("{},\"a\n{}\"\n", row, row % 7);
  const FileBytes bytes(Buffer::copy_of(bytes_of(text)), "sample");
  std::vector<uint64_t> done;
  const auto counters = std::make_shared<Counters>();
  std::stop_source stop;
  Context context{.threads = 3, .memory_limit = 2 * kMiB, .stop = stop.get_token()};
  context.on_progress = [&](const Progress& progress) { done.push_back(progress.done); };
  InputPtr input;
  {
    Scheduler scheduler(context, counters);
    input = open_text(bytes, TextFormat::kCsv, {}, scheduler);
  }
  CHECK(counters->live_bytes < context.memory_limit);
  CHECK(decode_all(*input) == 300'000);
  REQUIRE(done.size() > 2);
  CHECK(std::ranges::is_sorted(done));
  CHECK(done.back() == text.size());

  context.on_progress = [&](const Progress&) { stop.request_stop(); };
  Scheduler scheduler(context);
  CHECK(testing::error_of([&] { open_text(bytes, TextFormat::kCsv, {}, scheduler); }) == ErrorCode::kCancelled);
}

TEST_CASE("special bytes are found from any position") {
  std::mt19937 random(4);
  std::string text(9000, ' ');
  for (int i = 0; i < 400; ++i) text[random() % text.size()] = "abcdx"[i % 5];
  testing::for_each_simd_level([&] {
    ByteFinder finder(text, {'a', 'b', 'c', 'd', 'a'});
    for (int i = 0; i < 300; ++i) {
      const size_t position = random() % (text.size() + 2);
      finder.seek(position);
      CHECK(finder.next() == std::min(text.find_first_of("abcd", position), text.size()));
    }
  });
}

}  // namespace
}  // namespace tailrace
