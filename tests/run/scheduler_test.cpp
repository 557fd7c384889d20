#include "run/scheduler.h"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <numeric>

#include "base/error.h"
#include "base/lazy.h"
#include "base/numbers.h"
#include "support/errors.h"

namespace tailrace {
namespace {

/// Submits 200 tasks of 1 MiB, checks that they commit in order, and returns the most that were in flight.
int run_in_order(Context context) {
  Scheduler scheduler(std::move(context));
  std::vector<int> committed;
  int most_in_flight = 0;
  TaskQueue queue(scheduler);
  for (int i = 0; i < 200; ++i) {
    queue.submit(kMiB, [&, i]() -> TaskQueue::Commit { return [&, i] { committed.push_back(i); }; });
    most_in_flight = std::max<int>(most_in_flight, i + 1 - committed.size());
  }
  queue.commit_all();
  std::vector<int> expected(200);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK((committed == expected));
  return most_in_flight;
}

TEST_CASE("tasks commit in order within the queue's capacity and the memory limit") {
  CHECK(run_in_order({.threads = 1}) == 1);
  CHECK(run_in_order({.threads = 4}) == 8);
  CHECK(run_in_order({.threads = 4, .memory_limit = 3 * kMiB}) == 3);
  CHECK(run_in_order({.threads = 4, .memory_limit = 1}) == 1);
}

TEST_CASE("a host's pool that never gets round to its tasks cannot hang a query") {
  std::vector<std::function<void()>> postponed;
  run_in_order({.submit = [&](std::function<void()> task) { postponed.push_back(std::move(task)); }, .threads = 3});
  CHECK(postponed.size() == 2);
  for (const auto& task : postponed) task();  // Harmless once the query is gone.
}

TEST_CASE("a forked child gives up a query whose threads it does not have") {
  std::latch begun(1);
  std::latch forked(1);
  auto scheduler = std::make_unique<Scheduler>(Context{.threads = 2});
  auto queue = std::make_unique<TaskQueue>(*scheduler);
  const Lazy<int> value;
  queue->submit(kMiB, [&]() -> TaskQueue::Commit {
    value.get([&] {
      begun.count_down();
      forked.wait();
      return 1;
    });
    return nullptr;
  });
  queue->submit(kMiB, [] { return TaskQueue::Commit(); });
  begun.wait();

  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool is_refused = testing::error_of([&] { queue->commit_all(); }) == ErrorCode::kInvalidArgument;
    queue.reset();
    scheduler.reset();
    _exit(is_refused && value.get([] { return 2; }) == 2 ? 0 : 1);
  }
  forked.count_down();
  queue->commit_all();
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(*value.peek() == 1);
}

/// Runs one task that has 100 parts, and returns the order in which they were committed.
std::vector<int> run_parts(Context context, const std::function<void(int)>& part) {
  Scheduler scheduler(std::move(context));
  std::vector<int> committed;
  TaskQueue queue(scheduler);
  queue.submit(kMiB, [&]() -> TaskQueue::Commit {
    SubtaskQueue parts(scheduler);
    for (int i = 0; i < 100; ++i) {
      parts.submit(kMiB, [&, i]() -> SubtaskQueue::Commit {
        part(i);
        return [&, i] { committed.push_back(i); };
      });
    }
    parts.commit_all();
    return nullptr;
  });
  queue.commit_all();
  return committed;
}

TEST_CASE("the parts of a task commit in order, and an idle thread takes some") {
  std::vector<int> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK((run_parts({.threads = 1}, [](int) {}) == expected));

  int parts_run = 0;  // A tight limit leaves room for one part at a time.
  CHECK((run_parts({.threads = 4, .memory_limit = 16 * kMiB}, [&](int i) { CHECK(parts_run++ == i); }) == expected));

  std::latch both_running(2);  // Neither of the first two parts ends unless they run at once.
  const auto meet = [&](int i) {
    if (i < 2) both_running.arrive_and_wait();
  };
  CHECK((run_parts({.threads = 2}, meet) == expected));

  int calls_to_host = 0;
  const auto count_call = [&](const std::function<void()>&) { ++calls_to_host; };
  CHECK((run_parts({.submit = count_call, .threads = 4}, [](int) {}) == expected));
  CHECK(calls_to_host == 0);

  const auto fail_late = [](int i) {
    if (i == 70) fail(ErrorCode::kLimit, "part {}", i);
  };
  CHECK_THROWS_WITH(run_parts({.threads = 3}, fail_late), "part 70");
}

TEST_CASE("a failure surfaces in its turn, and a stop at once") {
  std::stop_source stop;
  Scheduler scheduler({.threads = 2, .stop = stop.get_token()});
  TaskQueue queue(scheduler);
  bool first_committed = false;
  queue.submit(kMiB, [&]() -> TaskQueue::Commit { return [&] { first_committed = true; }; });
  queue.submit(kMiB, []() -> TaskQueue::Commit { fail_corrupt("the second"); });
  queue.submit(kMiB, [] { return TaskQueue::Commit(); });
  CHECK(testing::message_of([&] { queue.commit_all(); }) == "the second");
  CHECK(first_committed);
  stop.request_stop();
  CHECK(testing::error_of([&] { queue.commit_all(); }) == ErrorCode::kCancelled);
}

}  // namespace
}  // namespace tailrace
