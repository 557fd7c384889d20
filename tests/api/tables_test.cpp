// Tables of many files, in a store that records every request.
#include <doctest/doctest.h>

#include "api/trips.h"
#include "base/format.h"
#include "support/errors.h"
#include "support/memory_file_system.h"
#include "tailrace/c.h"

namespace tailrace::testing {
namespace {

/// Files of three trips each, in folders from day=100 on.
void put_days(MemoryStorage& storage, int days, std::string_view extension = "vortex") {
  const std::string bytes = written_trips(extension, 3);
  for (int day = 100; day < 100 + days; ++day) storage.put(format("lake/day={}/a.{}", day, extension), bytes);
}

std::vector<std::string> paths_read(MemoryStorage& storage) {
  std::vector<std::string> paths;
  for (const StorageOperation& operation : storage.take_operations()) {
    if (operation.name == "read") paths.push_back(operation.path);
  }
  return paths;
}

TEST_CASE("one thread asks for many footers at once, and for a small file only once") {
  for (const std::string extension : {"vortex", "arrow", "csv"}) {
    INFO(extension);
    MemoryStorage storage;
    put_days(storage, 150, extension);
    storage.set_latency(std::chrono::milliseconds(20));
    const File table = File::open_all({{"lake"}, storage.store()});
    CHECK(storage.most_open_reads() >= 50);
    CHECK(paths_read(storage).size() == 150);
    CHECK(values_of(table.scan().read()).size() == 450);
    CHECK(paths_read(storage).empty());
  }
}

TEST_CASE("with a schema, only the files that a scan needs are opened") {
  MemoryStorage storage;
  put_days(storage, 20);
  CHandle<ArrowSchema> schema;
  File::open_all({{"lake"}, storage.store()}).export_schema(schema.get());
  storage.take_operations();

  const File table = File::open_all({{"lake"}, storage.store(), schema.get()});
  CHECK(table.parts().size() == 20);
  CHECK(table.num_rows() == std::nullopt);
  CHECK(paths_read(storage).empty());
  CHECK(values_of(table.scan({.where = Expr::parse("day = 107")}).read()) == numbers(0, 3));
  CHECK(paths_read(storage) == std::vector<std::string>{"lake/day=107/a.vortex"});
}

TEST_CASE("a file that was replaced is an error once it has to be read") {
  MemoryStorage storage;
  put_days(storage, 3);
  const File table = File::open_all({{"lake"}, storage.disk()});
  storage.put("lake/day=101/a.vortex", written_trips("vortex", 4));
  CHECK(message_of([&] { values_of(table.scan().read()); }).find("has changed") != std::string::npos);
  CHECK(values_of(table.scan({.where = Expr::parse("day <> 101")}).read()).size() == 6);
}

TEST_CASE("footers beyond the memory limit are fetched again") {
  MemoryStorage storage;
  put_days(storage, 200);
  const File table = File::open_all({{"lake"}, storage.store()}, {}, {.threads = 3, .memory_limit = 1 << 18});
  storage.take_operations();
  CHECK(values_of(table.scan({}, {.threads = 3}).read()).size() == 600);
  const size_t again = paths_read(storage).size();
  CHECK((again > 0 && again <= 200));
}

TEST_CASE("a table's parts have its schema, and their own path and keys") {
  MemoryStorage storage;
  put_days(storage, 2);
  storage.put("lake/day=102/b.csv", "id,late\n7,x\n");
  const std::vector<Part> parts = File::open_all({{"lake"}, storage.store()}).parts();
  REQUIRE(parts.size() == 3);
  const Part& last = parts.back();
  CHECK(last.path == "lake/day=102/b.csv");
  CHECK(last.bytes == 12);
  REQUIRE(last.keys.size() == 1);
  CHECK(last.keys[0].first == "day");
  CHECK(std::get<int64_t>(last.keys[0].second.value()) == 102);
  CHECK(written(last.file.scan({.columns = {{"id", "city", "late", "day"}}}), "csv") ==
        "id,city,late,day\r\n7,,x,102\r\n");
  CHECK(last.file.parts().size() == 1);
  CHECK(parts.front().file.num_rows() == 3);
  CHECK(open_string(written_trips("vortex", 3)).parts().at(0).file.num_rows() == 3);
}

TEST_CASE("statistics are merged over the files") {
  MemoryStorage storage;
  storage.put("lake/k=1/a.vortex", written_trips("vortex", 3));
  storage.put("lake/k=2/a.vortex", written_trips("vortex", 9));
  storage.put("lake/k=3/a.vortex", written_trips("vortex", 0));
  const File table = File::open_all({{"lake"}, storage.store()});
  const ColumnStatistics id = table.statistics("id");
  CHECK(std::get<int64_t>(id.min.value()) == 0);
  CHECK(std::get<int64_t>(id.max.value()) == 8);
  CHECK((id.min_is_exact && id.max_is_exact));
  CHECK(table.statistics("city").null_count == 4);
  CHECK(std::get<int64_t>(table.statistics("k").max.value()) == 2);

  storage.put("lake/k=4/a.arrow", written_trips("arrow", 1));
  const ColumnStatistics unknown = File::open_all({{"lake"}, storage.store()}).statistics("id");
  CHECK((unknown.max.is_null() && !unknown.max_is_exact && !unknown.null_count));
}

TEST_CASE("opening tells of its progress and of strays, and can be stopped") {
  MemoryStorage storage;
  put_days(storage, 5);
  storage.put("lake/README", "Ask Ann.");
  std::vector<std::string> warnings;
  Progress progress;
  Context context{.on_warning = [&](const std::string& message) { warnings.push_back(message); },
                  .on_progress = [&](const Progress& now) { progress = now; }};
  CHECK(File::open_all({{"lake"}, storage.store()}, {}, context).num_rows() == 15);
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0].find("lake/README") != std::string::npos);
  CHECK((progress.unit == Progress::Unit::kFiles && progress.done == 5 && progress.total == 5));

  std::stop_source stop;
  context.stop = stop.get_token();
  context.on_progress = [&](const Progress&) { stop.request_stop(); };
  CHECK(error_of([&] { File::open_all({{"lake"}, storage.store()}, {}, context); }) == ErrorCode::kCancelled);
}

TEST_CASE("a failure of any request fails the opening") {
  MemoryStorage storage;
  put_days(storage, 4);
  const FileSet files{{"lake/"}, storage.store()};
  File::open_all(files);
  const size_t operations = storage.take_operations().size();
  for (size_t successes = 0; successes < operations; ++successes) {
    storage.fail_after(successes, 1000);
    CHECK(error_of([&] { File::open_all(files); }) == ErrorCode::kIo);
  }
}

TEST_CASE("C opens a list of files and takes it apart") {
  const Folder folder;
  const std::string paths[] = {folder / "k=1/a.vortex", folder / "k=2/a.vortex"};
  for (const std::string& path : paths) {
    const auto disk = local_file_system();
    disk->make_folders(path.substr(0, path.rfind('/')));
    const auto file = disk->create(path);
    file->write(bytes_of(written_trips("vortex", 3)));
    file->commit();
  }
  const char* list[] = {paths[1].c_str(), paths[0].c_str(), nullptr};
  const tailrace_open_options options{.struct_size = sizeof options, .paths = list};
  tailrace_file* table = nullptr;
  REQUIRE(tailrace_file_open_with(&options, nullptr, &table) == nullptr);
  CHECK(tailrace_file_num_rows(table) == 6);
  CHECK(tailrace_file_part_count(table) == 2);

  tailrace_part part{.struct_size = sizeof part};
  REQUIRE(tailrace_file_part(table, 1, &part) == nullptr);
  CHECK(part.path == paths[1]);
  CHECK(tailrace_file_num_rows(part.file) == 3);
  CHECK(std::string(part.keys_schema.children[0]->name) == "k");
  CHECK(values_of(part.keys) == std::vector<int64_t>{2});
  part.keys.release(&part.keys);
  part.keys_schema.release(&part.keys_schema);
  tailrace_file_free(part.file);

  tailrace_error* error = tailrace_file_part(table, 2, &part);
  CHECK(tailrace_error_code(error) == TAILRACE_INVALID_ARGUMENT);
  tailrace_error_free(error);
  tailrace_file_free(table);
}

}  // namespace
}  // namespace tailrace::testing
