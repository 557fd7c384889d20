#include "tailrace/c.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "api/trips.h"

namespace tailrace::testing {
namespace {

/// One `user` for every kind of callback.
struct Host {
  std::string bytes;
  int failure = 0;
  int releases = 0;
  std::atomic<int64_t> allocated = 0;
  std::vector<std::pair<void (*)(void*), void*>> tasks;

  static Host& of(void* user) { return *static_cast<Host*>(user); }
  static void release(void* user) { ++of(user).releases; }

  tailrace_source source() {
    const auto read = [](void* user, const tailrace_range* ranges, size_t count) {
      for (const tailrace_range& range : std::span(ranges, count)) {
        of(user).bytes.copy(static_cast<char*>(range.destination), range.length, range.offset);
      }
      return of(user).failure;
    };
    return {
        .struct_size = sizeof(tailrace_source), .user = this, .release = release, .size = bytes.size(), .read = read};
  }

  tailrace_sink sink() {
    const auto write = [](void* user, const void* more, size_t size) {
      of(user).bytes.append(static_cast<const char*>(more), size);
      return of(user).failure;
    };
    return {.struct_size = sizeof(tailrace_sink), .user = this, .release = release, .write = write};
  }

  tailrace_context_options context() {
    const auto allocate = [](void* user, size_t size) {
      of(user).allocated += static_cast<int64_t>(size);
      return std::aligned_alloc(64, (size + 63) / 64 * 64);
    };
    const auto deallocate = [](void* user, void* data, size_t size) {
      of(user).allocated -= static_cast<int64_t>(size);
      std::free(data);
    };
    const auto submit = [](void* user, void (*run)(void*), void* task) { of(user).tasks.emplace_back(run, task); };
    return {sizeof(tailrace_context_options), this, release, allocate, deallocate, submit, 3};
  }
};

/// "ok", or the code, the host's code and the message.
std::string outcome(tailrace_error* error) {
  if (error == nullptr) return "ok";
  const std::string text = std::to_string(tailrace_error_code(error)) + "/" +
                           std::to_string(tailrace_error_host_code(error)) + " " + tailrace_error_message(error);
  tailrace_error_free(error);
  return text;
}

void ok(tailrace_error* error) { REQUIRE(outcome(error) == "ok"); }

/// Frees the reader.
std::vector<int64_t> drain_ids(tailrace_reader* reader) {
  std::vector<int64_t> ids;
  while (true) {
    CHandle<ArrowArray> batch;
    ok(tailrace_reader_next(reader, batch.get()));
    if (!batch) break;
    std::ranges::copy(values_of(*batch), back_inserter(ids));
  }
  tailrace_reader_free(reader);
  return ids;
}

std::vector<int64_t> read_ids(const tailrace_scan* scan, const tailrace_split* split) {
  tailrace_reader* reader = nullptr;
  ok(tailrace_scan_read(scan, split, &reader));
  return drain_ids(reader);
}

TEST_CASE("C: a scan under the host's source, allocator and pool") {
  Host storage{.bytes = trips_vortex()};
  Host engine;
  const tailrace_source source = storage.source();
  const tailrace_context_options settings = engine.context();
  tailrace_file* file = nullptr;
  tailrace_context* context = nullptr;
  ok(tailrace_file_open_source(&source, nullptr, &file));
  ok(tailrace_context_new(&settings, &context));
  CHECK(tailrace_file_num_rows(file) == kTripRows);

  const CHandle<ArrowSchema> schema = trips_schema();
  const CHandle<ArrowArray> values = trips_batch(150'001, 150'002);
  const tailrace_row params{&*schema, &*values};
  tailrace_expr* where = nullptr;
  ok(tailrace_expr_parse("id >= ? AND (city = ? OR noise = ?)", &params, &where));

  const char* const columns[] = {"id", "city", nullptr};
  const uint64_t deleted[] = {150'001};
  const tailrace_scan_options options{.struct_size = sizeof options,
                                      .columns = columns,
                                      .where = where,
                                      .deleted_rows = deleted,
                                      .deleted_row_count = 1};
  tailrace_scan* scan = nullptr;
  ok(tailrace_file_scan(file, &options, context, &scan));
  tailrace_expr_free(where);
  tailrace_file_free(file);

  const std::vector<int64_t> expected = numbers(150'004, kTripRows, 3);
  CHECK(read_ids(scan, nullptr) == expected);
  const tailrace_split* splits = nullptr;
  size_t split_count = 0;
  ok(tailrace_scan_splits(scan, &splits, &split_count));
  std::vector<int64_t> by_split;
  for (size_t i = 0; i < split_count; ++i) std::ranges::copy(read_ids(scan, &splits[i]), back_inserter(by_split));
  CHECK(by_split == expected);

  uint64_t count = 0;
  ok(tailrace_scan_count(scan, &count));
  CHECK(count == expected.size());
  tailrace_metrics metrics{sizeof metrics};
  ok(tailrace_scan_metrics(scan, &metrics));
  CHECK(metrics.peak_bytes > 0);

  tailrace_context_cancel(context);
  CHECK(outcome(tailrace_scan_count(scan, &count)).starts_with("6/0"));
  tailrace_context_free(context);
  tailrace_scan_free(scan);
  CHECK(!engine.tasks.empty());
  for (const auto& [run, task] : engine.tasks) run(task);
  CHECK(engine.allocated == 0);
  CHECK(engine.releases == 1);
  CHECK(storage.releases == 1);
}

TEST_CASE("C: a run gives its splits in order, and is pruned as it goes") {
  Host storage{.bytes = trips_vortex()};
  const tailrace_source source = storage.source();
  tailrace_file* file = nullptr;
  tailrace_scan* scan = nullptr;
  tailrace_run* run = nullptr;
  tailrace_expr* bound = nullptr;
  ok(tailrace_file_open_source(&source, nullptr, &file));
  ok(tailrace_file_scan(file, nullptr, nullptr, &scan));
  ok(tailrace_scan_start(scan, &run));
  ok(tailrace_expr_parse("id < 200000", nullptr, &bound));
  tailrace_scan_free(scan);
  tailrace_file_free(file);

  std::vector<int64_t> ids;
  for (uint64_t expected_index = 0;; ++expected_index) {
    uint64_t index = 0;
    tailrace_reader* reader = nullptr;
    ok(tailrace_run_claim(run, &index, &reader));
    if (reader == nullptr) break;
    CHECK(index == expected_index);
    std::ranges::copy(drain_ids(reader), back_inserter(ids));
    ok(tailrace_run_prune(run, bound));
  }
  constexpr int64_t kEndOfBoundsZone = 25 * 8192;
  CHECK(ids == numbers(0, kEndOfBoundsZone));

  tailrace_progress progress{sizeof progress};
  ok(tailrace_run_progress(run, &progress));
  CHECK(progress.unit == TAILRACE_PROGRESS_ROWS);
  CHECK(progress.done >= kEndOfBoundsZone);
  CHECK(progress.total == kTripRows);
  tailrace_expr_free(bound);
  tailrace_run_free(run);
}

TEST_CASE("C: the host hears of warnings and progress, and can fail the call from either") {
  const Folder folder;
  std::ofstream(folder / "a.vortex") << written_trips("vortex", 3);
  std::ofstream(folder / "b.vortex") << written_trips("vortex", 3);
  std::ofstream(folder / "README.md") << "notes";
  const std::string path = folder / "";
  const char* const paths[] = {path.c_str(), nullptr};

  const auto open_under = [&](tailrace_context_options settings, Host& host) {
    settings.struct_size = sizeof settings;
    settings.user = &host;
    tailrace_context* context = nullptr;
    ok(tailrace_context_new(&settings, &context));
    const tailrace_open_options options{.struct_size = sizeof options, .paths = paths};
    tailrace_file* file = nullptr;
    const std::string result = outcome(tailrace_file_open_with(&options, context, &file));
    tailrace_file_free(file);
    tailrace_context_free(context);
    return result;
  };
  const auto on_warning = [](void* user, const char* message) {
    Host::of(user).bytes += message;
    return Host::of(user).failure;
  };
  const auto on_progress = [](void* user, const tailrace_progress* progress) {
    if (progress->unit == TAILRACE_PROGRESS_FILES) {
      Host::of(user).bytes = std::to_string(progress->done) + " of " + std::to_string(progress->total);
    }
    return Host::of(user).failure;
  };

  Host warned;
  CHECK(open_under({.on_warning = on_warning}, warned) == "ok");
  CHECK(warned.bytes.find("README.md") != std::string::npos);
  Host told;
  CHECK(open_under({.on_progress = on_progress}, told) == "ok");
  CHECK(told.bytes == "2 of 2");

  Host strict{.failure = 7};
  CHECK(open_under({.on_warning = on_warning}, strict).starts_with("4/7"));
  CHECK(open_under({.on_progress = on_progress}, strict).starts_with("4/7"));
}

TEST_CASE("C: a writer, then statistics and a stream of its file") {
  const Folder folder;
  const std::string path = folder / "trips.vortex";
  tailrace_writer* writer = nullptr;
  ok(tailrace_writer_open(path.c_str(), trips_schema().get(), nullptr, nullptr, nullptr, &writer));
  ok(tailrace_writer_append(writer, trips_batch(5, 11).get()));
  ok(tailrace_writer_flush(writer));
  CHECK(tailrace_writer_buffered_bytes(writer) == 0);
  tailrace_summary summary{sizeof summary};
  ok(tailrace_writer_finish(writer, &summary));
  tailrace_writer_free(writer);
  CHECK(summary.bytes == std::filesystem::file_size(path));

  const tailrace_option options[] = {{"verify_checksums", "true"}, {}};
  tailrace_file* file = nullptr;
  ok(tailrace_file_open(path.c_str(), options, &file));
  tailrace_statistics statistics{sizeof statistics};
  ok(tailrace_file_statistics(file, "id", &statistics));
  const CHandle<ArrowSchema> type(&statistics.bounds_schema);
  const CHandle<ArrowArray> bounds(&statistics.bounds);
  CHECK(statistics.null_count == 0);
  CHECK(std::string(type->format) == "l");
  CHECK(static_cast<const int64_t*>(bounds->buffers[1])[0] == 5);
  CHECK(static_cast<const int64_t*>(bounds->buffers[1])[1] == 10);

  tailrace_scan* scan = nullptr;
  tailrace_reader* reader = nullptr;
  ArrowArrayStream stream;
  ok(tailrace_file_scan(file, nullptr, nullptr, &scan));
  ok(tailrace_scan_read(scan, nullptr, &reader));
  ok(tailrace_reader_export(reader, &stream));
  tailrace_scan_free(scan);
  tailrace_file_free(file);

  ok(tailrace_file_open_stream(&stream, &file));
  CHECK(tailrace_file_num_rows(file) == -1);
  ok(tailrace_file_scan(file, nullptr, nullptr, &scan));
  CHECK(read_ids(scan, nullptr) == numbers(5, 11));
  tailrace_scan_free(scan);
  tailrace_file_free(file);
}

TEST_CASE("C: a callback's code comes back, and its user is released once") {
  Host storage{.bytes = trips_vortex(), .failure = 404};
  const tailrace_source source = storage.source();
  tailrace_file* file = nullptr;
  CHECK(outcome(tailrace_file_open_source(&source, nullptr, &file)) == "4/404 the host's read failed with code 404");
  CHECK(file == nullptr);
  CHECK(storage.releases == 1);

  Host client{.failure = -32};
  const tailrace_sink sink = client.sink();
  tailrace_writer* writer = nullptr;
  CHECK(outcome(tailrace_writer_open_sink(&sink, nullptr, "csv", nullptr, nullptr, &writer)).starts_with("3/0"));
  CHECK(client.releases == 1);
  ok(tailrace_writer_open_sink(&sink, trips_schema().get(), "csv", nullptr, nullptr, &writer));
  CHECK(outcome(tailrace_writer_finish(writer, nullptr)).starts_with("4/-32"));
  tailrace_writer_free(writer);
  CHECK(client.releases == 2);
}

TEST_CASE("C: structs of older and newer releases are understood") {
  Host storage{.bytes = written_trips("arrow", 4)};
  const tailrace_source source = storage.source();
  tailrace_file* file = nullptr;
  ok(tailrace_file_open_source(&source, nullptr, &file));

  const uint64_t limit = 1;
  struct {
    tailrace_scan_options known;
    uint64_t added;
  } options{{.struct_size = offsetof(tailrace_scan_options, limit), .limit = &limit}, 0};
  tailrace_scan* scan = nullptr;
  ok(tailrace_file_scan(file, &options.known, nullptr, &scan));
  CHECK(read_ids(scan, nullptr) == numbers(0, 4));

  tailrace_metrics metrics{.struct_size = offsetof(tailrace_metrics, peak_bytes), .peak_bytes = 77};
  ok(tailrace_scan_metrics(scan, &metrics));
  CHECK(metrics.bytes_read > 0);
  CHECK(metrics.peak_bytes == 77);
  tailrace_scan_free(scan);

  options.known.struct_size = sizeof options;
  ok(tailrace_file_scan(file, &options.known, nullptr, &scan));
  CHECK(read_ids(scan, nullptr) == numbers(0, 1));
  tailrace_scan_free(scan);
  options.added = 1;
  CHECK(outcome(tailrace_file_scan(file, &options.known, nullptr, &scan)).starts_with("2/0"));
  options.known.struct_size = 0;
  CHECK(outcome(tailrace_file_scan(file, &options.known, nullptr, &scan)).starts_with("3/0 struct_size is 0"));
  tailrace_file_free(file);
}

TEST_CASE("C: a scan's options can be given as text") {
  Host storage{.bytes = written_trips("arrow", 20)};
  const tailrace_source source = storage.source();
  tailrace_file* file = nullptr;
  ok(tailrace_file_open_source(&source, nullptr, &file));

  tailrace_option spelt[] = {{"columns", "id"}, {"row_range", "5:"}, {"deleted_rows", "6"}, {"limit", "2"}, {}};
  const tailrace_scan_options options{.struct_size = sizeof options, .options = spelt};
  tailrace_scan* scan = nullptr;
  ok(tailrace_file_scan(file, &options, nullptr, &scan));
  CHECK(read_ids(scan, nullptr) == numbers(5, 8, 2));
  tailrace_scan_free(scan);
  spelt[3] = {"limt", "2"};
  CHECK(outcome(tailrace_file_scan(file, &options, nullptr, &scan)).ends_with("did you mean \"limit\"?"));
  tailrace_file_free(file);
}

TEST_CASE("C: one call turns Arrow IPC into any format") {
  const std::string ipc = written_trips("arrows", 100);
  tailrace_buffer* buffer = nullptr;
  for (const char* format : {"vortex", "parquet", "json", "cube-columnar"}) {
    ok(tailrace_convert(ipc.data(), ipc.size(), format, nullptr, nullptr, &buffer));
    const std::string bytes(static_cast<const char*>(tailrace_buffer_data(buffer)), tailrace_buffer_size(buffer));
    tailrace_buffer_free(buffer);
    CHECK((bytes == written_trips(format, 100)));
  }
  CHECK(outcome(tailrace_convert(ipc.data(), ipc.size() / 2, "json", nullptr, nullptr, &buffer)).starts_with("1/0"));
}

}  // namespace
}  // namespace tailrace::testing
