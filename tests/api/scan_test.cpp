// Reading through the C++ API, as a host that owns its threads, I/O and memory.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <new>
#include <thread>

#include "api/trips.h"
#include "support/errors.h"

namespace tailrace::testing {
namespace {

using Ids = std::vector<int64_t>;

/// What only the host knows how to catch.
struct HostFailure : std::exception {
  explicit HostFailure(int number) : detail(number) {}

  int detail;
};

struct CountingAllocator final : Allocator {
  void* allocate(size_t size) override {
    if (throws) throw HostFailure(7);
    if (refuses) return nullptr;
    live += size;
    total += size;
    return operator new(size, std::align_val_t{64});
  }
  void deallocate(void* data, size_t size) noexcept override {
    live -= size;
    operator delete(data, std::align_val_t{64});
  }

  std::atomic<uint64_t> live = 0;
  std::atomic<uint64_t> total = 0;
  bool refuses = false;
  bool throws = false;
};

/// A pool that gives each task a thread of its own.
class EagerPool {
 public:
  std::function<void(std::function<void()>)> executor() {
    return [this](std::function<void()> task) {
      const std::lock_guard lock(mutex_);
      threads_.emplace_back(std::move(task));
    };
  }
  size_t tasks() {
    const std::lock_guard lock(mutex_);
    return threads_.size();
  }

 private:
  std::mutex mutex_;
  std::vector<std::jthread> threads_;
};

std::ptrdiff_t threads_in_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), std::filesystem::directory_iterator());
}

template <class Action>
std::optional<int> host_failure_of(const Action& action) {
  try {
    action();
  } catch (const HostFailure& failure) {
    return failure.detail;
  }
  return std::nullopt;
}

std::string format_of_column(const Scan& scan, size_t column) {
  CHandle<ArrowSchema> schema;
  scan.export_schema(schema.get());
  const ArrowSchema& child = *schema->children[column];
  return child.dictionary ? std::string("dictionary of ") + child.dictionary->format : child.format;
}

TEST_CASE("a file tells its rows and statistics from the footer") {
  const auto source = std::make_shared<StringSource>(trips_vortex(), Source::Coalescing{.max_gap = 4096});
  const File file = File::open(source);
  CHECK(file.num_rows() == kTripRows);
  const ColumnStatistics id = file.statistics("id");
  CHECK(std::get<int64_t>(id.min.value()) == 0);
  CHECK(std::get<int64_t>(id.max.value()) == kTripRows - 1);
  const ColumnStatistics city = file.statistics("city");
  CHECK(std::get<std::string>(city.min.value()) == "Bern");
  CHECK(city.null_count == kTripRows / 3);
  CHECK(source->requests <= 2);
  CHECK(message_of([&] { file.statistics("citi"); }).ends_with("did you mean \"city\"?"));
}

TEST_CASE("options select rows in their stated order") {
  using Rows = std::vector<uint64_t>;
  const struct {
    const char* name;
    ScanOptions options;
    Ids expected;
  } cases[] = {
      {"rows", {.rows = Rows{0, 7, 299'999}}, {0, 7, 299'999}},
      {"no rows", {.rows = Rows{}}, {}},
      {"a range past the end", {.row_range = {{299'998, 400'000}}}, {299'998, 299'999}},
      {"deleted rows", {.row_range = {{0, 5}}, .deleted_rows = {0, 3, 200'000}}, {1, 2, 4}},
      {"deleted among rows", {.rows = Rows{1, 2, 250'000}, .deleted_rows = {2}}, {1, 250'000}},
      {"a limit after deletion", {.where = Expr::parse("city = ?", {"Bern"}), .deleted_rows = {4}, .limit = 2}, {1, 7}},
      {"an offset", {.offset = 299'998}, {299'998, 299'999}},
      {"an offset past the end", {.row_range = {{5, 9}}, .offset = UINT64_MAX}, {}},
      {"an offset after deletion",
       {.row_range = {{1, 9}}, .deleted_rows = {0, 2, 4, 5}, .offset = 2, .limit = 2},
       {6, 7}},
      {"an offset among rows", {.rows = Rows{1, 2, 5, 250'000}, .deleted_rows = {2}, .offset = 2}, {250'000}},
      {"an offset after a filter", {.where = Expr::parse("city = 'Bern'"), .offset = 99'998}, {299'995, 299'998}},
      {"a limit of none", {.limit = 0}, {}},
      {"a filter", {.where = Expr::parse("id > ? AND city IS NULL", {299'993})}, {299'996, 299'999}},
  };
  for (const std::string& bytes : {trips_vortex(), written_trips("arrow", kTripRows)}) {
    const File file = open_string(bytes);
    for (const auto& c : cases) {
      INFO(std::string(c.name));
      ScanOptions options = c.options;
      options.row_index_column = "row";
      const Scan scan = file.scan(options);
      CHECK(values_of(scan.read()) == c.expected);
      CHECK(values_of(scan.read(), 3) == c.expected);
      CHECK(scan.count() == c.expected.size());
      Ids by_split;
      for (const Split& split : scan.splits()) std::ranges::copy(values_of(scan.read(split)), back_inserter(by_split));
      CHECK(by_split == c.expected);
    }
  }
}

TEST_CASE("a wrong option is refused before anything is read") {
  const File file = open_string(trips_vortex());
  const ScanOptions cases[] = {
      {.columns = {{"fare"}}},
      {.exclude = {"fare"}},
      {.rename = {{"id", "a"}, {"id", "b"}}},
      {.where = Expr::parse("fare > 1")},
      {.prune = Expr::parse("fare > 1")},
      {.rows = std::vector<uint64_t>{2, 1}},
      {.rows = std::vector<uint64_t>{kTripRows}},
      {.row_range = {{2, 1}}},
      {.deleted_rows = {2, 1}},
      {.row_index_column = "id"},
      {.fill_null = {{"city", 3}}},
      {.dictionaries = {"fare"}},
  };
  for (const ScanOptions& options : cases) {
    CAPTURE(std::distance(cases, &options));
    CHECK(error_of([&] { return file.scan(options); }) == ErrorCode::kInvalidArgument);
  }
}

TEST_CASE("strings take the layout that is asked for") {
  const File file = open_string(trips_vortex());
  CHECK(format_of_column(file.scan(), 1) == "u");
  CHECK(format_of_column(file.scan({.strings = StringLayout::kLarge}), 1) == "U");
  CHECK(format_of_column(file.scan({.strings = StringLayout::kViews, .dictionaries = {"city"}}), 1) ==
        "dictionary of vu");

  CHandle<ArrowSchema> requested;
  file.scan({.strings = StringLayout::kViews}).export_schema(requested.get());
  CHECK(format_of_column(file.scan().with_layouts(*requested), 1) == "vu");
}

TEST_CASE("prune skips zones, and tests no row") {
  const File file = open_string(trips_vortex());
  const Scan scan = file.scan({.prune = Expr::parse("id = 200000")});
  const Ids kept = values_of(scan.read());
  REQUIRE(std::ranges::count(kept, 200'000) == 1);
  CHECK(kept.size() > 1);
  CHECK(kept.size() < kTripRows / 2);
  CHECK(scan.metrics().splits_pruned > 0);
  CHECK(file.scan({.prune = Expr::parse("id < 0")}).splits().empty());
}

TEST_CASE("metrics agree with what the source and the allocator saw") {
  const auto source = std::make_shared<StringSource>(trips_vortex());
  const auto allocator = std::make_shared<CountingAllocator>();
  const File file = File::open(source);
  const uint64_t for_footer = source->bytes_read;
  {
    const Scan scan = file.scan({}, {.allocator = allocator});
    Reader reader = scan.read();
    CHECK(source->bytes_read == for_footer);
    CHECK(values_of(std::move(reader)) == numbers(0, kTripRows));
    const Metrics metrics = scan.metrics();
    CHECK(metrics.bytes_read == source->bytes_read - for_footer);
    CHECK(metrics.splits_read == scan.splits().size());
    CHECK(metrics.segments_decoded >= 3);
    CHECK(metrics.peak_bytes > 0);
    CHECK(metrics.peak_bytes < allocator->total);
  }
  CHECK(allocator->total >= 8 * kTripRows);
  CHECK(allocator->live == 0);  // A cached file holds none of a query's memory.
}

TEST_CASE("a batch outlives its file, and keeps its allocator alive") {
  auto allocator = std::make_shared<CountingAllocator>();
  const std::weak_ptr<Allocator> watched = allocator;
  {
    CHandle<ArrowArray> batch;
    open_string(trips_vortex()).scan({.batch_rows = 10}, {.allocator = std::move(allocator)}).read().next(batch.get());
    CHECK(values_of(*batch) == numbers(0, 10));
    CHECK(!watched.expired());
  }
  CHECK(watched.expired());
}

TEST_CASE("no thread starts by default, nor for a split, nor where the host has a pool") {
  const auto source = std::make_shared<StringSource>(trips_vortex());
  const File file = File::open(source);
  const std::ptrdiff_t before = threads_in_process();
  std::atomic<bool> alone = true;
  source->on_read = [&] { alone = alone && threads_in_process() <= before; };

  CHECK(values_of(file.scan().read()).size() == kTripRows);
  CHECK(values_of(file.scan({}, {.threads = 4}).read({0, kTripRows})).size() == kTripRows);

  // This pool is too busy to begin anything before the scan is long gone.
  std::vector<std::function<void()>> late;
  const Context busy{.submit = [&](std::function<void()> task) { late.push_back(std::move(task)); }, .threads = 4};
  CHECK(values_of(file.scan({}, busy).read()) == numbers(0, kTripRows));
  CHECK(!late.empty());
  for (const std::function<void()>& task : late) task();
  CHECK(alone);
}

TEST_CASE("any pool and any memory limit give the same rows") {
  const File file = open_string(trips_vortex());
  EagerPool pool;
  const Context cases[] = {
      {.submit = pool.executor(), .threads = 4},
      {.submit = [](const std::function<void()>& task) { task(); }, .threads = 4},
      {.threads = 3},
      {.threads = 3, .memory_limit = 1},
      {.threads = 0},
  };
  for (const Context& context : cases) {
    CAPTURE(std::distance(cases, &context));
    CHECK(values_of(file.scan({.where = Expr::parse("city = 'Oslo'")}, context).read()) == numbers(0, kTripRows, 3));
  }
  CHECK(pool.tasks() > 0);
}

TEST_CASE("the host's threads read splits at once") {
  const Scan scan = open_string(trips_vortex()).scan({.where = Expr::parse("city = 'Bern'"), .dictionaries = {"city"}});
  const std::vector<Split> splits = scan.splits();
  REQUIRE(splits.size() > 1);
  std::vector<Ids> parts(splits.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(splits.size());
    for (size_t i = 0; i < splits.size(); ++i) {
      threads.emplace_back([&, i] { parts[i] = values_of(scan.read(splits[i])); });
    }
  }
  Ids all;
  for (const Ids& part : parts) all.insert(all.end(), part.begin(), part.end());
  CHECK(all == numbers(1, kTripRows, 3));
}

TEST_CASE("a stop cancels whatever is under way") {
  for (const unsigned threads : {1, 3}) {
    std::stop_source stop;
    const Context context{.threads = threads, .stop = stop.get_token()};
    const Scan scan =
        open_string(trips_vortex()).scan({.where = Expr::parse("noise <> 1"), .batch_rows = 100}, context);
    Reader reader = scan.read();
    CHECK(reader.next(CHandle<ArrowArray>().get()));
    stop.request_stop();
    CHECK(error_of([&] { reader.next(CHandle<ArrowArray>().get()); }) == ErrorCode::kCancelled);
    CHECK(error_of([&] { scan.count(); }) == ErrorCode::kCancelled);
    CHECK(error_of([&] { written(scan, "csv", {}, context); }) == ErrorCode::kCancelled);
  }
}

TEST_CASE("a host's own error comes back intact, from any thread") {
  for (const unsigned threads : {1, 3}) {
    const auto source = std::make_shared<StringSource>(trips_vortex());
    const File file = File::open(source);
    source->on_read = [] { throw HostFailure(42); };
    CHECK(host_failure_of([&] { File::open(source); }) == 42);
    Reader reader = file.scan({}, {.threads = threads}).read();
    CHECK(host_failure_of([&] { reader.next(CHandle<ArrowArray>().get()); }) == 42);
    CHECK(host_failure_of([&] { reader.next(CHandle<ArrowArray>().get()); }) == 42);
    CHECK(host_failure_of([&] { written(file.scan(), "parquet", {}, {.threads = threads}); }) == 42);

    source->on_read = nullptr;  // The file and its scans are none the worse.
    const auto allocator = std::make_shared<CountingAllocator>();
    const Scan scan = file.scan({}, {.allocator = allocator, .threads = threads});
    allocator->throws = true;
    CHECK(host_failure_of([&] { values_of(scan.read()); }) == 7);
    allocator->throws = false;
    allocator->refuses = true;
    CHECK(error_of([&] { values_of(scan.read()); }) == ErrorCode::kLimit);
    allocator->refuses = false;
    CHECK(values_of(scan.read()).size() == kTripRows);
  }
}

TEST_CASE("a pool that refuses a task fails the query with its own error") {
  const Context closed{.submit = [](const std::function<void()>&) { throw HostFailure(9); }, .threads = 4};
  const Scan scan = open_string(trips_vortex()).scan({.where = Expr::parse("noise <> 1")}, closed);
  CHECK(host_failure_of([&] { values_of(scan.read()); }) == 9);
  for (const char* format : {"vortex", "parquet", "arrows", "ndjson"}) {
    CHECK(host_failure_of([&] { written(scan, format, {}, closed); }) == 9);
  }
}

TEST_CASE("an exported stream is a file that can be read once") {
  ArrowArrayStream stream;
  open_string(trips_vortex()).scan({.limit = 1000}).read().export_stream(&stream);
  const File file = File::open(&stream);
  CHECK(stream.release == nullptr);
  CHECK(!file.num_rows());
  const Scan scan = file.scan({.where = Expr::parse("id >= 998")});
  CHECK(values_of(scan.read()) == Ids{998, 999});
  CHECK(error_of([&] { values_of(scan.read()); }) == ErrorCode::kInvalidArgument);
}

TEST_CASE("a host's threads share a run, and its claims are numbered in the order of the rows") {
  const ScanRun run = open_string(trips_vortex()).scan({.columns = {{"id"}}, .where = Expr::parse("id >= 5")}).start();
  std::mutex mutex;
  std::map<uint64_t, Ids> by_index;
  const auto work = [&] {
    while (std::optional<ScanRun::Claim> claim = run.claim()) {
      Ids ids = values_of(std::move(claim->reader));
      const std::lock_guard lock(mutex);
      by_index[claim->index] = std::move(ids);
    }
  };
  {
    const std::jthread other(work);
    work();
  }
  Ids all;
  for (const auto& [index, ids] : by_index) all.insert(all.end(), ids.begin(), ids.end());
  CHECK(by_index.size() > 1);
  CHECK(all == numbers(5, kTripRows));
  CHECK(run.progress().done == kTripRows);
  CHECK(run.progress().total == kTripRows);
}

TEST_CASE("a run with a limit has one claim") {
  const ScanRun run = open_string(trips_vortex()).scan({.columns = {{"id"}}, .limit = 200'000}).start();
  CHECK(values_of(std::move(run.claim().value().reader)) == numbers(0, 200'000));
  CHECK_FALSE(run.claim());
}

TEST_CASE("a bound that moves during a run prunes the splits that follow") {
  const ScanRun run = open_string(trips_vortex()).scan({.columns = {{"id"}}}).start();
  CHECK(values_of(std::move(run.claim().value().reader)).front() == 0);
  run.prune(Expr::parse("id < 0"));
  run.prune(Expr::parse("id = ?", {kTripRows - 1}));
  const Ids last_zone = values_of(std::move(run.claim().value().reader));
  CHECK(last_zone == numbers(kTripRows / 8192 * 8192, kTripRows));
  CHECK_FALSE(run.claim());
}

TEST_CASE("a count reads no values of the zones in which every row matches") {
  const Scan scan = open_string(trips_vortex()).scan({.where = Expr::parse("id >= 0 AND noise IS NOT NULL")});
  CHECK(scan.count() == kTripRows);
  CHECK(scan.metrics().bytes_read == 0);
}

}  // namespace
}  // namespace tailrace::testing
