#include <doctest/doctest.h>

#include <future>
#include <latch>

#include "api/threaded_file_system.h"
#include "base/resources.h"
#include "storage/listing.h"
#include "support/errors.h"
#include "support/memory_file_system.h"

namespace tailrace::testing {
namespace {

constexpr Source::Coalescing kBlockingStore{.max_gap = 1, .max_bytes = 3};

std::span<std::byte> writable(std::string& text) { return std::as_writable_bytes(std::span(text)); }

TEST_CASE("one thread keeps a hundred requests open on a store that blocks") {
  MemoryStorage storage;
  storage.put("a", std::string(100, 'x'));
  const OpenedFile file = with_request_threads(storage.store(kBlockingStore))->open_if_file("a").value();
  std::latch all_open(100);
  storage.before_each([&](const StorageOperation&) { all_open.arrive_and_wait(); });

  std::string bytes(100, '-');
  std::vector<Source::Range> ranges;
  ranges.reserve(bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) ranges.push_back({i, writable(bytes).subspan(i, 1)});
  const auto outcome = std::make_shared<std::promise<bool>>();
  file.source->start_read(ranges, [outcome](const std::exception_ptr& failure) { outcome->set_value(!failure); });
  CHECK(outcome->get_future().get());
  CHECK(bytes == std::string(100, 'x'));
}

TEST_CASE("a long read is cut into requests, and fails with any of them") {
  MemoryStorage storage;
  storage.put("a", "0123456789");
  const OpenedFile file = with_request_threads(storage.store(kBlockingStore))->open_if_file("a").value();
  storage.take_operations();
  std::string bytes(8, '-');
  const Source::Range range{1, writable(bytes)};
  file.source->read({&range, 1});
  CHECK(bytes == "12345678");
  CHECK(storage.take_operations().size() == 3);
  storage.fail_after(2);
  CHECK(message_of([&] { file.source->read({&range, 1}); }) == "the test failed read of a");
}

TEST_CASE("a stop ends the wait for a store that does not answer") {
  MemoryStorage storage;
  storage.put("a", "0");
  const std::shared_ptr<FileSystem> store = with_request_threads(storage.store(kBlockingStore));
  const OpenedFile file = store->open_if_file("a").value();
  std::stop_source stop;
  const auto answer = std::make_shared<std::latch>(1);
  storage.before_each([stop, answer](const StorageOperation&) mutable {
    stop.request_stop();
    answer->wait();
  });
  CHECK(error_of([&] { find_files(*store, std::vector<std::string>{"t/"}, stop.get_token()); }) ==
        ErrorCode::kCancelled);

  const ResourceScope scope(std::make_shared<Resources>(nullptr, nullptr, stop.get_token()));
  std::string bytes = "-";
  const Source::Range range{0, writable(bytes)};
  CHECK(error_of([&] { file.source->read({&range, 1}); }) == ErrorCode::kCancelled);
  answer->count_down();
}

}  // namespace
}  // namespace tailrace::testing
