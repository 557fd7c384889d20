// Rows by number and by key, and the cache behind them. The threads here are also for ThreadSanitizer.
#include <doctest/doctest.h>

#include <fstream>
#include <random>
#include <thread>

#include "api/access.h"
#include "api/trips.h"
#include "scan/lookup_cache.h"
#include "tailrace/c.h"

namespace tailrace::testing {
namespace {

constexpr size_t kNoiseColumn = 2;
constexpr int64_t kFilteredRows = 80'000;

std::vector<int64_t> streamed_values(ArrowArrayStream* stream, size_t column) {
  std::vector<int64_t> values;
  for (CHandle<ArrowArray> batch; stream->get_next(stream, batch.get()) == 0 && batch; batch = {}) {
    std::ranges::copy(values_of(*batch, column), back_inserter(values));
  }
  return values;
}

std::vector<int64_t> taken_values(const File& file, const std::vector<uint64_t>& rows, size_t column = 0) {
  CHandle<ArrowArrayStream> stream;
  file.take(rows, stream.get(), {}, {.threads = 2});
  return streamed_values(stream.get(), column);
}

std::vector<uint64_t> random_rows(std::mt19937_64& random, size_t count, uint64_t limit) {
  std::vector<uint64_t> rows(count);
  for (uint64_t& row : rows) row = random() % limit;
  return rows;
}

uint64_t kept_bytes(const File& file) { return Access::state(file).cache->bytes(); }

/// Returns how many of the rounds gave a wrong answer. `noise` is that column, from a plain scan.
int look_up_at_random(const File& file, const std::vector<int64_t>& noise, uint64_t seed) {
  std::mt19937_64 random(seed);
  int wrong = 0;
  for (const size_t count : {1, 1, 2, 5, 40, 600}) {
    const std::vector<uint64_t> rows = random_rows(random, count, noise.size());
    std::vector<int64_t> expected;
    expected.reserve(count);
    for (const uint64_t row : rows) expected.push_back(noise[row]);
    wrong += taken_values(file, rows, kNoiseColumn) != expected;

    // The noise does not repeat, and the city is tested so that its dictionary is too.
    const Expr where = Expr::parse("noise IN (?, 12345) AND (city IS NULL OR city <> 'Rome')", {expected[0]});
    wrong += values_of(file.scan({.where = where}).read()) != std::vector{static_cast<int64_t>(rows[0])};
  }
  return wrong;
}

void check_lookups_from_threads(const File& file) {
  const std::vector<int64_t> noise = values_of(file.scan().read(), kNoiseColumn);
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (uint64_t seed = 0; seed < 4; ++seed) {
    threads.emplace_back([&, seed] { wrong += look_up_at_random(file, noise, seed / 2); });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
}

TEST_CASE("lookups from many threads agree with a plain scan") {
  const Options filters = {{"bloom_filters", "noise"}};
  const std::string vortex = written_trips("vortex", kFilteredRows, filters);
  for (const uint64_t max_gap : {0, 32'768}) {
    for (const char* cache_bytes : {"0", "100KiB", "64MiB"}) {
      INFO("a gap of ", max_gap, " and a cache of ", std::string(cache_bytes));
      const auto source = std::make_shared<StringSource>(vortex, Source::Coalescing{.max_gap = max_gap});
      check_lookups_from_threads(File::open(source, {{"cache_bytes", cache_bytes}}));
    }
  }
  check_lookups_from_threads(open_string(written_trips("parquet", 20'000, {filters[0], {"row_group_rows", "3000"}})));
  check_lookups_from_threads(open_string(written_trips("arrow", 5000)));
}

TEST_CASE("Bloom filters rule out nearly every split") {
  const File file = open_string(written_trips("vortex", kFilteredRows, {{"bloom_filters", "noise"}}));
  uint64_t splits = 0;
  for (int64_t absent = 1; absent <= 100; ++absent) {
    const Scan scan = file.scan({.where = Expr::parse("noise = ?", {absent})});
    CHECK(scan.count() == 0);
    splits += scan.metrics().splits_read;
  }
  CHECK(splits <= 5);  // Of 1,000 filters that were asked.
}

TEST_CASE("the cache keeps to its bound") {
  const File file = open_string(trips_vortex(), {{"cache_bytes", "400KiB"}});
  std::mt19937_64 random(1);
  uint64_t most = 0;
  for (int round = 0; round < 60; ++round) {
    taken_values(file, random_rows(random, 8, kTripRows));
    most = std::max(most, kept_bytes(file));
  }
  CHECK(most > 300 * kKiB);
  CHECK(most <= 400 * kKiB);
}

TEST_CASE("only repeated lookups fill the cache") {
  const File file = open_string(trips_vortex());
  for (int round = 0; round < 2; ++round) {
    CHECK(values_of(file.scan().read()).size() == kTripRows);
    CHECK(file.scan({.where = Expr::parse("id < 5")}).count() == 5);
  }
  const auto bytes_to_find_a_row = [&] {
    const Scan scan = file.scan({.where = Expr::parse("id = 70000")});
    CHECK(values_of(scan.read()) == std::vector<int64_t>{70'000});
    return scan.metrics().bytes_read;
  };
  CHECK(bytes_to_find_a_row() > 0);
  CHECK(kept_bytes(file) == 0);
  CHECK(bytes_to_find_a_row() > 0);
  CHECK(bytes_to_find_a_row() == 0);
}

TEST_CASE("taken rows hold about their own bytes, and the cache none of the query's") {
  struct Counting final : Allocator {
    void* allocate(size_t size) override {
      held += size;
      return std::aligned_alloc(64, round_up(size, 64));
    }
    void deallocate(void* data, size_t size) noexcept override {
      held -= size;
      std::free(data);
    }
    std::atomic<size_t> held = 0;
  };
  for (const char* format : {"vortex", "parquet", "arrow", "csv"}) {
    INFO(std::string(format));
    const File file = open_string(written_trips(format, 20'000));
    const auto allocator = std::make_shared<Counting>();
    {
      CHandle<ArrowArrayStream> stream;
      file.take(std::vector<uint64_t>{10'000, 10'001}, stream.get(), {}, {.allocator = allocator});
      CHECK(allocator->held > 0);
      CHECK(allocator->held < kKiB);
    }
    CHECK(allocator->held == 0);
    CHECK(allocator.use_count() == 1);
  }
}

TEST_CASE("C: rows by number") {
  const Folder folder;
  std::ofstream(folder / "trips.vortex") << trips_vortex();
  tailrace_file* file = nullptr;
  REQUIRE(tailrace_file_open((folder / "trips.vortex").c_str(), nullptr, &file) == nullptr);
  const uint64_t rows[] = {812, 3, 812, kTripRows};
  const char* const columns[] = {"city", "id", nullptr};
  CHandle<ArrowArrayStream> stream;

  tailrace_error* error = tailrace_file_take(file, rows, 4, nullptr, nullptr, stream.get());
  REQUIRE(error != nullptr);
  CHECK(std::string(tailrace_error_message(error)) == "rows has 300000, but there are only 300000 rows");
  tailrace_error_free(error);

  REQUIRE(tailrace_file_take(file, rows, 3, columns, nullptr, stream.get()) == nullptr);
  tailrace_file_free(file);
  CHECK(streamed_values(stream.get(), 1) == std::vector<int64_t>{812, 3, 812});
}

}  // namespace
}  // namespace tailrace::testing
