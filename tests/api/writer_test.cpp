// Formats, options and writing through the C++ API.
#include <doctest/doctest.h>

#include <fstream>
#include <thread>

#include "api/access.h"
#include "api/open.h"
#include "api/options.h"
#include "api/trips.h"
#include "api/write.h"
#include "base/file_bytes.h"
#include "storage/pipes.h"
#include "support/errors.h"

namespace tailrace::testing {
namespace {

std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// The format that the command would find, or why it finds none.
std::string detected(const std::string& name, std::string_view bytes) {
  std::string found;
  const std::string failure = message_of(
      [&] { found = Access::state(open_bytes(FileBytes(Buffer::copy_of(bytes_of(bytes)), name), {})).format->name; });
  return found.empty() ? failure : found;
}

TEST_CASE("an input's format comes from its content") {
  const struct {
    std::string name;
    std::string bytes;
    const char* expected;
  } cases[] = {
      {"a.parquet", written_trips("vortex", 3), "vortex"},
      {"a.csv", written_trips("arrow", 3), "arrow"},
      {"a.arrow", written_trips("arrows", 3), "arrows"},
      {"a", written_trips("parquet", 3), "parquet"},
      {"a.txt", written_trips("json", 3), "json"},
      {"a.json", written_trips("ndjson", 3), "ndjson"},
      {"a", written_trips("csv", 3), "csv"},
      {"a", "PARENT,CHILD\n1,2\n", "csv"},
      {"a.vortex", "<html>Not found</html>\n", "a.vortex is not in the format vortex"},
      {"a.vortex", "", "a.vortex is empty"},
      {"a",
       std::string("\x7f"
                   "ELF\2\1\1\0\0\0",
                   10),
       "a is not Vortex"},
  };
  for (const auto& c : cases) {
    const std::string found = detected(c.name, c.bytes);
    INFO(found);
    CHECK(found.starts_with(c.expected));
  }
  CHECK(open_string("a,b\n1,2\n").num_rows() == 1);

  const auto remote = std::make_shared<StringSource>(written_trips("arrow", 3), Source::Coalescing{.max_gap = 1});
  CHECK(values_of(File::open(remote).scan().read()) == numbers(0, 3));
}

TEST_CASE("a pipe is read in whatever pieces it comes") {
  for (const char* format : {"vortex", "arrow", "arrows", "csv", "ndjson"}) {
    const auto rest = std::make_shared<std::string>(written_trips(format, 5));
    const ReadSome seven_bytes = [rest](std::span<std::byte> out) {
      const size_t count = rest->copy(reinterpret_cast<char*>(out.data()), std::min<size_t>(out.size(), 7));
      rest->erase(0, count);
      return count;
    };
    CHECK(values_of(open_pipe(seven_bytes, "a pipe", {}).scan().read()) == numbers(0, 5));
  }
}

TEST_CASE("a wrong format or option says what would be right") {
  const struct {
    const char* path;
    const char* format;
    Options options;
    const char* expected;
  } cases[] = {
      {"a", "parqet", {}, "did you mean \"parquet\"?"},
      {"a.gz", "", {}, "does not tell its format"},
      {"a.csv.xz", "", {}, "compressed as .gz or .zst"},
      {"a.parquet", "", {{"compresion", "zstd"}}, "did you mean \"compression\"?"},
      {"a.parquet", "", {{"delimiter", ";"}}, "not an option of an output"},
      {"a.parquet", "", {{"dictionary", "maybe"}}, "dictionary must be true or false"},
      {"a.parquet", "", {{"dictionary.city", "true"}}, "cannot be given for one column"},
      {"a.parquet", "", {{"row_group_rows", "0"}}, "row_group_rows must be a whole number, at least 1"},
      {"a.PARQUET", "", {{"page_bytes", "lots"}}, "page_bytes must be a size"},
      {"a.vortex", "", {{"compression", "zstd"}}, "does not apply to the format vortex"},
      {"a.jsonl", "", {{"big_numbers", "text"}}, "one of number, string"},
      {"a", "cube-compact", {{"partition_by", "city"}}, "does not apply"},
  };
  for (const auto& c : cases) {
    const std::string message = message_of([&] { check_output({.path = c.path}, c.format, c.options); });
    INFO(message);
    CHECK(message.find(c.expected) != std::string::npos);
  }
  const std::string message = message_of([] { open_string(written_trips("vortex", 1), {{"header", "true"}}); });
  CHECK(message.ends_with("does not apply to the format vortex; an output takes output_header"));
}

TEST_CASE("sizes are read as people write them") {
  const std::pair<const char*, uint64_t> cases[] = {
      {"0", 0}, {"4096", 4096}, {"7B", 7}, {"64k", 65'536}, {"256MiB", 256 << 20}, {"1.5 GB", 1'500'000'000},
  };
  for (const auto& [text, bytes] : cases) CHECK(parse_bytes(text, "size") == bytes);
  for (const char* text : {"", "MiB", "-1", "1.2.3", "1 apple", "1e3", "99999999TiB"}) {
    CHECK(error_of([&] { parse_bytes(text, "size"); }) == ErrorCode::kInvalidArgument);
  }
}

TEST_CASE("batches and scans mix, and the sink is called on the writer's thread") {
  constexpr int64_t kRows = 30'000;
  const File file = open_string(trips_vortex());
  for (const char* format : {"vortex", "parquet", "ndjson", "json", "csv", "cube-compact"}) {
    INFO(std::string(format));
    const auto sink = std::make_shared<StringSink>();
    bool same_thread = true;
    sink->on_write = [&, caller = std::this_thread::get_id()] { same_thread &= std::this_thread::get_id() == caller; };
    Writer writer(sink, *trips_schema(), format, {}, {.threads = 3});
    writer.append(trips_batch(0, 7).get());
    writer.append(trips_batch(7, 7).get());
    writer.append(file.scan({.row_range = {{7, 20'000}}, .strings = StringLayout::kViews}));
    writer.append(trips_batch(20'000, kRows).get());
    const Summary summary = writer.finish();
    CHECK(summary.rows == kRows);
    CHECK(summary.bytes == sink->bytes.size());
    CHECK((sink->bytes == written_trips(format, kRows)));
    CHECK(same_thread);
    CHECK(error_of([&] { writer.finish(); }) == ErrorCode::kInvalidArgument);
  }
}

TEST_CASE("flush hands over what is buffered") {
  for (const char* format : {"vortex", "parquet", "arrows", "ndjson"}) {
    INFO(std::string(format));
    const auto sink = std::make_shared<StringSink>();
    Writer writer(sink, *trips_schema(), format, {}, {.threads = 2});
    writer.append(trips_batch(0, 1000).get());
    CHECK(writer.buffered_bytes() + sink->bytes.size() >= 8000);
    writer.flush();
    CHECK(writer.buffered_bytes() == 0);
    CHECK(sink->bytes.size() >= 8000);
    writer.append(trips_batch(1000, 2000).get());
    CHECK(writer.finish().rows == 2000);
    if (format == std::string_view("parquet")) continue;
    const FileBytes bytes(Buffer::copy_of(bytes_of(sink->bytes)), "flushed");
    CHECK(values_of(open_bytes(bytes, {}).scan().read()) == numbers(0, 2000));
  }
}

TEST_CASE("a scan of other columns is refused, and the writer goes on") {
  const File file = open_string(trips_vortex());
  Writer writer(std::make_shared<StringSink>(), *trips_schema(), "csv");
  CHECK(message_of([&] { writer.append(file.scan({.columns = {{"id"}}})); }) ==
        "the scan has 1 columns, but the writer has 3");
  CHECK(message_of([&] { writer.append(file.scan({.columns = {{"id", "noise", "city"}}})); }).starts_with("column 1"));
  writer.append(file.scan({.limit = 3, .fill_null = {{"city", "Lima"}}}));
  CHECK(writer.finish().rows == 3);
}

TEST_CASE("a sink's own error comes back intact, and ends the output") {
  struct Full : std::exception {};
  const auto sink = std::make_shared<StringSink>();
  Writer writer(sink, *trips_schema(), "ndjson", {}, {.threads = 3});
  sink->on_write = [] { throw Full(); };
  CHECK_THROWS_AS(writer.append(open_string(trips_vortex()).scan()), Full);
  sink->on_write = nullptr;
  CHandle<ArrowArray> batch = trips_batch(0, 1);
  CHECK_THROWS_AS(writer.append(batch.get()), Full);
  CHECK(!batch);
  CHECK_THROWS_AS(writer.finish(), Full);
}

TEST_CASE("a file appears only when it is complete") {
  const Folder folder;
  const std::string path = folder / "trips.csv";
  std::ofstream(path) << "old";
  {
    Writer abandoned(path, *trips_schema());
    abandoned.append(trips_batch(0, 5000).get());
    abandoned.flush();
  }
  CHECK(contents(path) == "old");

  std::stop_source stop;
  Writer cancelled(path, *trips_schema(), "", {}, {.stop = stop.get_token()});
  stop.request_stop();
  CHECK(error_of([&] { cancelled.finish(); }) == ErrorCode::kCancelled);
  CHECK(folder.names() == std::vector<std::string>{"trips.csv"});
  CHECK(contents(path) == "old");

  Writer writer(path, *trips_schema());
  writer.append(trips_batch(0, 2).get());
  writer.finish();
  CHECK(contents(path) == written_trips("csv", 2));
}

TEST_CASE("partitions are written and read back as one table") {
  const Folder folder;
  Writer writer(folder / "trips", *trips_schema(), "vortex", {{"partition_by", "city"}});
  writer.append(trips_batch(0, 30).get());
  const Summary summary = writer.finish();
  CHECK(summary.rows == 30);
  CHECK(summary.bytes > 0);
  CHECK(values_of(File::open(folder / "trips").scan({.where = Expr::parse("city = 'Bern'")}).read()) ==
        numbers(1, 30, 3));
}

TEST_CASE("progress rises to the whole input") {
  const Scan scan = open_string(trips_vortex()).scan({.columns = {{"id"}}, .row_range = {{1000, 999'999}}});
  for (int run = 0; run < 2; ++run) {
    Progress last;
    const auto on_progress = [&](const Progress& now) {
      CHECK(now.done >= last.done);
      last = now;
    };
    write_scan(scan, {.sink = std::make_shared<StringSink>()}, "arrows", {}, {.on_progress = on_progress});
    CHECK(last.total == kTripRows - 1000);
    CHECK(last.done == last.total);
  }
}

}  // namespace
}  // namespace tailrace::testing
