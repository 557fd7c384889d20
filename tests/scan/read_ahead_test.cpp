// Scans of tables in a store, whose requests run ahead of decoding.
#include <doctest/doctest.h>

#include <random>
#include <thread>

#include "expr/bind.h"
#include "scan/scan_plan.h"
#include "support/cut_file.h"
#include "support/errors.h"
#include "support/memory_file_system.h"
#include "vortex/file.h"

namespace tailrace::testing {
namespace {

using Numbers = std::vector<uint64_t>;

constexpr uint64_t kChunkRows = 10'000;
constexpr uint64_t kChunkBytes = kChunkRows * sizeof(int64_t);

/// Files in a store, of which nothing is known until they are opened. In each, c0 is the row's number and c1 one more.
class StoredTable final : public Table {
 public:
  StoredTable(MemoryStorage& storage, size_t files, uint64_t chunks, unsigned max_open_requests = 100) {
    Numbers ends(chunks);
    for (uint64_t chunk = 0; chunk < chunks; ++chunk) ends[chunk] = (chunk + 1) * kChunkRows;
    const Buffer bytes = cut_file({ends, ends}, true);
    schema_ = vortex::File::open({bytes, "the model"})->schema();
    const auto store = storage.store({.max_gap = 1024, .max_bytes = kMiB, .max_open_requests = max_open_requests});
    for (size_t i = 0; i < files; ++i) {
      const std::string path = format("lake/{}.vortex", i);
      storage.put(path, std::string(text_of(bytes.span())));
      files_.emplace_back(store->open(*store->info(path)), path);
    }
    storage.take_operations();
  }

  const Field& schema() const override { return schema_; }
  size_t fragment_count() const override { return files_.size(); }
  std::optional<uint64_t> known_rows(size_t) const override { return std::nullopt; }

  Lease fetch_footer(size_t fragment, Fetcher& fetcher) const override {
    const uint64_t length = std::min(files_[fragment].size(), 64 * kKiB);
    return fetcher.fetch(files_[fragment], {{files_[fragment].size() - length, length}});
  }

  InputPtr open(size_t fragment, Scheduler&) const override { return vortex::File::open(files_[fragment]); }

 private:
  Field schema_;
  std::vector<FileBytes> files_;
};

void append_column(const Batch& batch, size_t column, Numbers& values) {
  const ArrayPtr& array = batch.columns[column];
  const Column decoded = decode(*array, array->all_rows(), {.type = array->type()});
  std::ranges::copy(decoded.values.as<uint64_t>().first(batch.rows), std::back_inserter(values));
}

Numbers read_column(const ScanPlan& plan, Scheduler& scheduler, size_t column = 0, RowRange part = kAllRows) {
  const ResourceScope scope(scheduler.resources());
  Numbers values;
  for (const auto stream = plan.start(scheduler, part); const auto batch = stream->next();) {
    append_column(*batch, column, values);
  }
  return values;
}

std::shared_ptr<const Filter> filter_on(const Table& table, std::string_view sql) {
  return bind_filter(Expr::parse(sql), table.schema());
}

uint64_t bytes_asked_for(MemoryStorage& storage) {
  uint64_t bytes = 0;
  for (const StorageOperation& operation : storage.take_operations()) bytes += operation.length;
  return bytes;
}

TEST_CASE("one thread keeps as many requests open as the store takes") {
  MemoryStorage storage;
  const auto table = std::make_shared<StoredTable>(storage, 50, 1, 20);
  storage.hold_reads(true);
  const std::jthread release([&] {
    while (storage.open_reads() < 20) std::this_thread::yield();
    storage.hold_reads(false);
  });
  Scheduler scheduler({});
  CHECK(read_column(ScanPlan(table, {}), scheduler).size() == 50 * kChunkRows);
  CHECK(storage.most_open_reads() <= 24);
}

TEST_CASE("later splits are asked for before the first is decoded, as far as the memory limit allows") {
  const auto asked_for_one_batch = [](Context context, ScanSpec spec) {
    // A table of its own, or it could share the requests that an earlier scan left in flight.
    MemoryStorage storage;
    const auto table = std::make_shared<StoredTable>(storage, 1, 40);
    Scheduler scheduler(std::move(context));
    const ScanPlan plan(table, std::move(spec));
    REQUIRE(plan.start(scheduler)->next());
    CHECK(scheduler.budget().has_room(scheduler.budget().limit()));
    return bytes_asked_for(storage) / kChunkBytes;
  };
  CHECK(asked_for_one_batch({}, {.columns = {{"c0"}}}) == 40);
  CHECK(asked_for_one_batch({.memory_limit = 4 * 8 * kChunkBytes}, {.columns = {{"c0"}}}) <= 9);
  CHECK(asked_for_one_batch({}, {.columns = {{"c0"}}, .limit = 10}) == 1);
}

TEST_CASE("the chunks of neighbouring splits share their requests") {
  MemoryStorage storage;
  const auto table = std::make_shared<StoredTable>(storage, 1, 40);
  Scheduler scheduler({});
  CHECK(read_column(ScanPlan(table, {.columns = {{"c0"}}}), scheduler).size() == 40 * kChunkRows);
  // One for the footer. A request of 1 MiB holds 13 chunks, and a lease 32.
  CHECK(storage.take_operations().size() == 1 + 3 + 1);
}

TEST_CASE("once a filter has matched, later results are asked for together") {
  MemoryStorage storage;
  const auto table = std::make_shared<StoredTable>(storage, 1, 40);
  Scheduler scheduler({});
  const ScanPlan plan(table, {.columns = {{"c1"}}, .where = filter_on(*table, "c0 <> 5")});
  CHECK(read_column(plan, scheduler).size() == 40 * kChunkRows - 1);
  CHECK(storage.take_operations().size() <= 12);
}

TEST_CASE("the result's columns are not fetched where a filter leaves nothing") {
  MemoryStorage storage;
  const auto table = std::make_shared<StoredTable>(storage, 1, 40);
  Scheduler scheduler({});
  const ScanPlan plan(table, {.columns = {{"c1"}}, .where = filter_on(*table, "c0 IN (5, 250000)")});
  CHECK((read_column(plan, scheduler) == Numbers{6, 250'001}));
  CHECK(bytes_asked_for(storage) / kChunkBytes <= 43);
}

TEST_CASE("any selection of a table gives the same rows, however its requests arrive") {
  constexpr uint64_t kFiles = 5;
  constexpr uint64_t kFileRows = 3 * kChunkRows;
  std::mt19937_64 random(7);
  for (int round = 0; round < 40; ++round) {
    MemoryStorage storage;
    const auto table = std::make_shared<StoredTable>(storage, kFiles, 3, std::array{0U, 2U, 100U}[random() % 3]);
    storage.set_latency(std::chrono::microseconds(random() % 2 * 200));
    const auto some_rows = [&] {
      Numbers rows;
      for (uint64_t row = random() % 40'000; row < kFiles * kFileRows; row += 1 + random() % 20'000)
        rows.push_back(row);
      return std::make_shared<const Numbers>(std::move(rows));
    };
    ScanSpec spec{.columns = {{"c1"}}, .row_index_column = "row"};
    const uint64_t least = random() % 2 * (random() % kFileRows);
    if (least != 0) spec.where = filter_on(*table, format("c0 >= {}", least));
    if (random() % 3 == 0) spec.rows = some_rows();
    if (random() % 3 == 0) spec.deleted_rows = some_rows();
    if (random() % 3 == 0) spec.row_range = {random() % 70'000, 70'000 + random() % 99'000};
    if (random() % 3 == 0) spec.limit = random() % 50'000;

    Numbers expected;
    for (uint64_t row = spec.row_range.begin; row < std::min(spec.row_range.end, kFiles * kFileRows); ++row) {
      const bool is_named = !spec.rows || std::ranges::binary_search(*spec.rows, row);
      const bool is_deleted = spec.deleted_rows && std::ranges::binary_search(*spec.deleted_rows, row);
      if (is_named && !is_deleted && row % kFileRows >= least) expected.push_back(row);
    }
    expected.resize(std::min<uint64_t>(expected.size(), spec.limit.value_or(UINT64_MAX)));

    INFO(round);
    const ScanPlan plan(table, spec);
    Scheduler scheduler({.threads = 1 + round % 3U, .memory_limit = round % 4 == 0 ? kKiB : 0});
    CHECK(read_column(plan, scheduler, 1) == expected);
    CHECK(plan.count(scheduler) == expected.size());
    if (!spec.limit) {
      Numbers by_splits;
      for (const RowRange split : plan.splits(scheduler)) {
        std::ranges::copy(read_column(plan, scheduler, 1, split), std::back_inserter(by_splits));
      }
      CHECK(by_splits == expected);
    }
    for (uint64_t& row : expected) row = row % kFileRows + 1;
    CHECK(read_column(plan, scheduler, 0) == expected);
  }
}

TEST_CASE("a request that fails ahead is an error only after the rows before it") {
  MemoryStorage storage;
  const auto table = std::make_shared<StoredTable>(storage, 6, 2);
  storage.before_each([](const StorageOperation& operation) {
    if (operation.path == "lake/4.vortex") fail(ErrorCode::kIo, "the store is down");
  });
  Scheduler scheduler({.threads = 2});
  const ResourceScope scope(scheduler.resources());
  const auto stream = ScanPlan(table, {}).start(scheduler);
  Numbers values;
  const std::string message = message_of([&] {
    while (const auto batch = stream->next()) append_column(*batch, 0, values);
  });
  CHECK(message == "lake/4.vortex: the store is down");
  CHECK(values.size() == 4 * 2 * kChunkRows);
}

TEST_CASE("a stop ends the wait for a request that never arrives") {
  MemoryStorage storage;
  const auto table = std::make_shared<StoredTable>(storage, 1, 2);
  storage.hold_reads(true);
  std::stop_source stop;
  const std::jthread stopper([&] {
    while (storage.open_reads() == 0) std::this_thread::yield();
    stop.request_stop();
  });
  Scheduler scheduler({.stop = stop.get_token()});
  CHECK(error_of([&] { read_column(ScanPlan(table, {}), scheduler); }) == ErrorCode::kCancelled);
  storage.hold_reads(false);
}

TEST_CASE("a row past the end of a table of unknown length is an error") {
  MemoryStorage storage;
  const auto table = std::make_shared<StoredTable>(storage, 2, 1);
  Scheduler scheduler({});
  const ScanPlan plan(table, {.rows = std::make_shared<Numbers>(Numbers{3, 2 * kChunkRows})});
  CHECK(message_of([&] { read_column(plan, scheduler); }) == "rows has 20000, which is past the input's last row");
}

}  // namespace
}  // namespace tailrace::testing
