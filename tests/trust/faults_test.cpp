// The n-th allocation, read or write fails: the error comes back, nothing leaks or hangs, and no file is left.
#include <doctest/doctest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>

#include "api/write.h"
#include "base/pool.h"
#include "exercise.h"
#include "support/errors.h"
#include "targets.h"
#include "trust/thorough.h"

namespace tailrace::testing {
namespace {

/// Counts operations on any thread, and picks one to fail.
class Countdown {
 public:
  void arm(uint64_t failing) {
    count_ = 0;
    failing_ = failing;
  }

  /// Returns how many operations there were.
  uint64_t disarm() {
    failing_ = UINT64_MAX;
    return count_;
  }

  bool strikes() { return count_++ == failing_; }

 private:
  std::atomic<uint64_t> count_ = 0;
  std::atomic<uint64_t> failing_ = UINT64_MAX;
};

Countdown allocations;
Countdown heap_allocations;
Countdown reads;
Countdown writes;
Countdown stops;

struct HostFailure : std::exception {};

class FailingAllocator final : public Allocator {
 public:
  void* allocate(size_t size) override {
    if (stops.strikes()) stop_.request_stop();
    if (allocations.strikes()) return nullptr;
    void* data = default_allocator()->allocate(size);
    held_ += size;
    return data;
  }

  void deallocate(void* data, size_t size) noexcept override {
    held_ -= size;
    default_allocator()->deallocate(data, size);
  }

  uint64_t held() const { return held_; }
  std::stop_token stop() const { return stop_.get_token(); }

 private:
  std::atomic<uint64_t> held_ = 0;
  std::stop_source stop_;
};

class FailingSource final : public Source {
 public:
  explicit FailingSource(std::string_view bytes) : bytes_(bytes_of(bytes)) {}

  uint64_t size() const override { return bytes_.size(); }

  void read(std::span<const Range> ranges) const override {
    if (reads.strikes()) throw HostFailure();
    for (const auto& [offset, destination] : ranges) {
      std::ranges::copy(bytes_.subspan(offset, destination.size()), destination.begin());
    }
  }

 private:
  ByteSpan bytes_;
};

class FailingSink final : public Sink {
 public:
  void write(ByteSpan) override {
    if (writes.strikes()) throw HostFailure();
  }
};

/// A scan of `input` that is read as Arrow, or else written in `format`.
struct Job {
  std::string_view input;
  std::string format;
  unsigned threads;
  std::filesystem::path folder;

  /// What ended the job.
  std::string run(Countdown& countdown, uint64_t failing, uint64_t& operations) const {
    const auto allocator = std::make_shared<FailingAllocator>();
    const Context context{.allocator = allocator, .threads = threads, .stop = allocator->stop()};
    const Destination destination{&countdown == &writes ? std::make_shared<FailingSink>() : nullptr, folder / "out"};
    const char* outcome = "success";
    countdown.arm(failing);
    try {
      const ScanOptions options{.where = Expr::parse("id <> 7"), .limit = 150, .batch_rows = 50};
      const Scan scan = File::open(std::make_shared<FailingSource>(input)).scan(options, context);
      format.empty() ? fuzz::read_all(scan) : write_scan(scan, destination, format, {}, context).rows;
    } catch (const Error& error) {
      outcome = error.code() == ErrorCode::kLimit       ? "limit"
                : error.code() == ErrorCode::kCancelled ? "cancelled"
                                                        : "another error";
    } catch (const HostFailure&) {
      outcome = "the host's failure";
    } catch (const std::bad_alloc&) {
      outcome = "out of memory";
    }
    operations = countdown.disarm();
    CHECK(allocator->held() == 0);
    if (std::string_view(outcome) == "success") std::filesystem::remove(destination.path);
    CHECK(std::filesystem::is_empty(folder));
    return outcome;
  }
};

struct Fault {
  const char* name;
  Countdown& countdown;
  const char* outcome;
  /// A stop can come too late to matter, and the standard library copes without some of what it asks the heap for.
  bool may_succeed;
};

void sweep(const Job& job, const Fault& fault) {
  uint64_t total = 0;
  REQUIRE(job.run(fault.countdown, UINT64_MAX, total) == "success");
  REQUIRE(total > 0);
  const uint64_t step = is_thorough() ? 1 : total / 6 + 1;
  for (uint64_t failing = step / 2; failing < total; failing += step) {
    INFO("failing ", std::string(fault.name), " ", failing, " of ", total);
    uint64_t operations = 0;
    const std::string outcome = job.run(fault.countdown, failing, operations);
    // With threads, work that ran ahead may fail after the last row that was wanted.
    const bool may_succeed = fault.may_succeed || job.threads > 1 || operations <= failing;
    if (!may_succeed || outcome != "success") CHECK(outcome == fault.outcome);
  }
}

std::filesystem::path make_folder() {
  auto folder = std::filesystem::temp_directory_path() / ("tailrace-faults-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  return folder;
}

/// The code of the error that ends `action` while no file may grow past `bytes`, as on a full disk.
template <class Action>
std::optional<ErrorCode> failure_with_room_for(uint64_t bytes, const Action& action) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{bytes, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::optional<ErrorCode> code = error_of(action);
  setrlimit(RLIMIT_FSIZE, &usual);
  return code;
}

TEST_CASE("a file that runs out of room is not left behind") {
  const Scan table = File::open("fuzz/seeds/table.vortex").scan({.columns = {{"id", "city", "note"}}});
  const std::filesystem::path folder = make_folder();
  for (const std::string format : {"vortex", "parquet", "arrow", "arrows", "json", "ndjson", "csv", "cube-compact"}) {
    const uint64_t size = fuzz::dump(table, format).size();
    for (const uint64_t room : {uint64_t{0}, size / 2, size - 1}) {
      INFO(format, " with room for ", room, " bytes");
      const auto write = [&] { write_scan(table, {.path = folder / "out"}, format, {}, {}); };
      const std::optional<ErrorCode> code = failure_with_room_for(room, write);
      CHECK(code == ErrorCode::kIo);
      CHECK(std::filesystem::is_empty(folder));
    }
  }
  std::filesystem::remove(folder);
}

TEST_CASE("any allocation, read or write can fail, and a stop can come at any time") {
  const Fault faults[] = {
      {"allocation", allocations, "limit", false},      {"heap allocation", heap_allocations, "out of memory", true},
      {"read", reads, "the host's failure", false},     {"write", writes, "the host's failure", false},
      {"stop at allocation", stops, "cancelled", true},
  };
  const Scan table = File::open("fuzz/seeds/table.vortex").scan({.columns = {{"id", "city", "note", "price", "at"}}});
  const std::string vortex = fuzz::dump(table, "vortex");
  const std::string compact = fuzz::dump(table, "vortex", {{"compact", "true"}});
  const std::string ipc = fuzz::dump(table, "arrow");
  const std::string parquet = fuzz::dump(table, "parquet", {{"row_group_rows", "600"}});
  const ScanOptions nested_columns{.columns = {{"trip", "pairs"}}, .row_index_column = "id"};
  const std::string nested = fuzz::dump(File::open("fuzz/seeds/nested.vortex").scan(nested_columns), "parquet");
  const std::pair<std::string_view, const char*> cases[] = {
      {vortex, ""},          {compact, ""},       {ipc, ""},
      {vortex, "vortex"},    {vortex, "parquet"}, {vortex, "arrow"},
      {ipc, "ndjson"},       {ipc, "csv"},        {vortex, "cube-columnar"},
      {vortex, "arrows"},    {ipc, "json"},       {ipc, "cube-default"},
      {ipc, "cube-compact"}, {parquet, ""},       {parquet, "ndjson"},
      {nested, ""},
  };
  const std::filesystem::path folder = make_folder();
  for (const auto& [input, format] : cases) {
    for (const unsigned threads : {1, 3}) {
      const Job job{input, format, threads, folder};
      INFO("from ", input.size(), " bytes to \"", job.format, "\" on ", threads, " threads");
      for (const Fault& fault : faults) {
        if (&fault.countdown != &writes || !job.format.empty()) sweep(job, fault);
      }
    }
  }
  std::filesystem::remove(folder);
}

}  // namespace
}  // namespace tailrace::testing

// Small objects come from the heap and not from the host's allocator, and the heap can run out too.
void* operator new(size_t size) {
  void* data = tailrace::testing::heap_allocations.strikes() ? nullptr : std::malloc(size);
  if (data == nullptr) throw std::bad_alloc();
  return data;
}

void* operator new(size_t size, const std::nothrow_t&) noexcept { return std::malloc(size); }
void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, size_t) noexcept { std::free(data); }
