// The one scheduler: work runs on any thread, and its results are committed in order on the thread that asked.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "run/run.h"

namespace tailrace {

/// The threads of a run, or of one of its split readers, which all of their TaskQueues share.
/// Its queues belong to one thread at a time, but for SubtaskQueues. Its own threads start when there is first
/// more than one task to run.
class Scheduler {
 public:
  /// On all the threads of a run of its own. The work is added to `counters`; null means new ones.
  explicit Scheduler(Context context, std::shared_ptr<Counters> counters = nullptr);
  /// On `threads` of the threads of `run`, which other schedulers may share.
  Scheduler(std::shared_ptr<Run> run, unsigned threads);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  /// Joins its threads. Its queues are destroyed first.
  ~Scheduler();

  unsigned threads() const;
  Run& run() const;
  MemoryBudget& budget() const { return run().budget(); }
  const std::shared_ptr<Resources>& resources() const { return run().resources(); }

  /// Throws kCancelled if a stop has been requested. Any thread may call it; long tasks should, now and then.
  void check_cancelled() const { run().check_cancelled(); }

 private:
  friend class OrderedTasks;
  struct State;
  std::shared_ptr<State> state_;
};

/// What both kinds of queue share: tasks whose results are committed in the order of submission.
///
/// Nothing waits for a task that has not begun. A thread that waits for the oldest runs tasks meanwhile, and an empty
/// queue always has room, so neither a busy pool nor a tight memory limit can hang it. With one thread nothing runs
/// ahead.
class OrderedTasks {
 public:
  /// Runs on the queue's thread, in order. May be empty.
  using Commit = std::function<void()>;
  /// Runs on any thread. It is destroyed as soon as it has run, which frees what it captured.
  using Task = std::function<Commit()>;

  OrderedTasks(const OrderedTasks&) = delete;
  OrderedTasks& operator=(const OrderedTasks&) = delete;

  bool empty() const { return jobs_.empty(); }

 protected:
  struct Job;
  using Jobs = std::deque<std::shared_ptr<Job>>;
  friend struct Scheduler::State;

  /// `capacity` is the most tasks that it holds.
  OrderedTasks(Scheduler& scheduler, size_t capacity) : scheduler_(scheduler), capacity_(capacity) {}
  ~OrderedTasks() = default;

  Scheduler::State& state() const { return *scheduler_.state_; }

  /// Removes the oldest job once it is done. If another thread is running it, this one runs any of `others` that wait.
  std::shared_ptr<Job> take_oldest(const Jobs& others);

  /// Commits a job that is done, or rethrows what it threw.
  void commit_job(Job& job) const;

  /// Drops the tasks that have not begun, and waits for those that have. Returns the bytes that they all held.
  uint64_t drop_jobs();

  Scheduler& scheduler_;
  const size_t capacity_;
  Jobs jobs_;
};

/// The tasks of one stage of a query, such as filtering splits or compressing columns.
class TaskQueue : public OrderedTasks {
 public:
  /// `lookahead` adds that many tasks to its capacity. Where they come in rounds of unequal ones, such as the columns
  /// of a group of rows, the length of a round lets other threads reach the next slow task while one is busy.
  explicit TaskQueue(Scheduler& scheduler, size_t lookahead = 0);

  /// Drops the tasks that have not begun and waits for those that have, so declare it after whatever they refer to.
  ~TaskQueue();

  /// Whether one more task that holds `bytes` would stay within the capacity and the memory limit.
  bool has_room(uint64_t bytes) const;

  /// Adds a task, whose `bytes` count against the memory limit until it is committed. First commits older tasks until
  /// there is room.
  void submit(uint64_t bytes, Task task);

  /// Adds a task that throws the exception being handled, so that the results before it are committed first.
  void submit_failure();

  /// Waits for the oldest task and commits it, or rethrows what it threw. The queue is not empty.
  void commit_oldest();
  void commit_all();
};

/// A queue that one long task keeps for parts of its work, so that threads with nothing else to do can take some.
/// The parts have no queues of their own. They get a small share of the memory limit, and a host's pool is not asked
/// for more threads. Its functions are otherwise like those of TaskQueue.
class SubtaskQueue : public OrderedTasks {
 public:
  explicit SubtaskQueue(Scheduler& scheduler);
  ~SubtaskQueue();

  void submit(uint64_t bytes, Task task);
  void commit_all();

 private:
  bool has_room(uint64_t bytes) const;
  void commit_oldest();
};

/// Lets a task hand a move-only result to its Commit, which std::function wants to be copyable.
template <class T>
std::shared_ptr<T> share_result(T result) {
  return std::make_shared<T>(std::move(result));
}

}  // namespace tailrace
