#include "run/scheduler.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <condition_variable>
#include <mutex>
#include <new>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/assert.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/numbers.h"

namespace tailrace {
namespace {

/// Twice the threads, so that a slow task does not leave the others idle.
size_t capacity_for(const Scheduler& scheduler, size_t lookahead) {
  return scheduler.threads() == 1 ? 1 : 2 * size_t{scheduler.threads()} + lookahead;
}

/// One task cannot keep more threads busy, and every running task may hold as many.
constexpr size_t kMostSubtasks = 8;

}  // namespace

struct OrderedTasks::Job {
  enum class Stage { kWaiting, kRunning, kDone };

  uint64_t bytes = 0;
  Task task;
  Commit commit;
  std::exception_ptr failure;
  Stage stage = Stage::kWaiting;
};

struct Scheduler::State : std::enable_shared_from_this<State> {
  using Job = OrderedTasks::Job;
  using Lock = std::unique_lock<std::mutex>;

  /// Whether this is a child that was forked while other threads had a part in the work. They are gone, and may have
  /// left the mutex locked and their jobs half done. So the child can only give the work up, without waiting for it.
  bool has_lost_its_helpers() const { return has_had_helpers && generation != fork_generation(); }

  /// Locks the mutex for a queue that goes on with its work.
  Lock lock_for_work() {
    if (has_lost_its_helpers()) {
      fail(ErrorCode::kInvalidArgument, "the process has forked, and the child cannot go on with its parent's query");
    }
    return Lock(mutex);
  }

  void note_helper() {
    generation = fork_generation();
    has_had_helpers = true;
    ++helpers;
  }

  /// Runs a waiting job, without the lock meanwhile.
  void execute(const std::shared_ptr<Job>& wanted, Lock& lock) {
    const std::shared_ptr<Job> job = wanted;  // NOLINT(performance-unnecessary-copy-initialization): it may be erased.
    std::erase(waiting, job);
    job->stage = Job::Stage::kRunning;
    lock.unlock();
    try {
      const ResourceScope scope(run->resources());
      const OrderedTasks::Task task = std::exchange(job->task, nullptr);
      run->check_cancelled();
      job->commit = task();
    } catch (...) {
      job->failure = std::current_exception();
    }
    lock.lock();
    job->stage = Job::Stage::kDone;
    job_done.notify_all();
  }

  /// What a thread of the host's pool does: it never waits for more work.
  void drain() {
    Lock lock(mutex);
    while (!waiting.empty()) execute(waiting.front(), lock);
    --helpers;
  }

  /// What one of our own threads does.
  void work() {
    Lock lock(mutex);
    while (true) {
      job_added.wait(lock, [&] { return closing || !waiting.empty(); });
      if (closing) return;
      execute(waiting.front(), lock);
    }
  }

  /// Gets another thread to work, if one is allowed and there is enough for it to do.
  void call_for_help(Lock lock, bool may_ask_host) {
    // Starting a thread costs about as much as decoding this much.
    constexpr uint64_t kWorthyBytes = 256 * kKiB;
    constexpr uint64_t kWorthyJobs = 32;
    if (helpers + 1 >= threads || waiting.size() < 2) return job_added.notify_one();
    if (run->context().submit) {
      if (!may_ask_host) return;
      note_helper();
      lock.unlock();
      return run->context().submit([weak = weak_from_this()] {
        if (const auto state = weak.lock()) state->drain();
      });
    }
    job_added.notify_one();
    if (bytes_submitted < kWorthyBytes && jobs_submitted < kWorthyJobs) return;
    try {
      workers.emplace_back([this] { work(); });
      note_helper();
    } catch (const std::system_error&) {
      helpers = threads;  // The system has no more threads for us; those that we have do the work.
    }
  }

  std::shared_ptr<Run> run;
  unsigned threads = 1;

  std::mutex mutex;
  std::condition_variable job_added;
  std::condition_variable job_done;
  std::vector<std::thread> workers;
  uint64_t bytes_submitted = 0;
  uint64_t jobs_submitted = 0;
  std::deque<std::shared_ptr<Job>> waiting;
  unsigned helpers = 0;
  bool closing = false;
  std::atomic<bool> has_had_helpers = false;
  std::atomic<uint32_t> generation = 0;
};

Scheduler::Scheduler(Context context, std::shared_ptr<Counters> counters)
    : Scheduler(std::make_shared<Run>(std::move(context), std::move(counters)), UINT_MAX) {}

Scheduler::Scheduler(std::shared_ptr<Run> run, unsigned threads) : state_(std::make_shared<State>()) {
  state_->threads = std::clamp(threads, 1U, run->context().threads);
  state_->run = std::move(run);
}

Scheduler::~Scheduler() {
  if (state_->has_lost_its_helpers()) {
    // Destroying a thread that cannot be joined would end the process, and a condition that it waited for would hang.
    std::ignore = new (std::nothrow) std::shared_ptr<State>(std::move(state_));
    return;
  }
  {
    const std::lock_guard lock(state_->mutex);
    state_->closing = true;
  }
  state_->job_added.notify_all();
  for (std::thread& worker : state_->workers) worker.join();
}

unsigned Scheduler::threads() const { return state_->threads; }
Run& Scheduler::run() const { return *state_->run; }

std::shared_ptr<OrderedTasks::Job> OrderedTasks::take_oldest(const Jobs& others) {
  TAILRACE_ASSERT(!jobs_.empty());
  const auto is_waiting = [](const std::shared_ptr<Job>& job) { return job->stage == Job::Stage::kWaiting; };
  std::shared_ptr<Job> oldest = jobs_.front();
  {
    std::unique_lock lock = state().lock_for_work();
    while (oldest->stage != Job::Stage::kDone) {
      const Jobs& candidates = is_waiting(oldest) ? jobs_ : others;
      if (const auto next = std::ranges::find_if(candidates, is_waiting); next != candidates.end()) {
        state().execute(*next, lock);
      } else {
        state().job_done.wait(lock);
      }
    }
  }
  jobs_.pop_front();
  return oldest;
}

void OrderedTasks::commit_job(Job& job) const {
  if (job.failure) std::rethrow_exception(std::exchange(job.failure, nullptr));
  scheduler_.check_cancelled();
  if (const Commit commit = std::exchange(job.commit, nullptr)) commit();
}

uint64_t OrderedTasks::drop_jobs() {
  if (state().has_lost_its_helpers()) {
    std::ignore = new (std::nothrow) Jobs(std::move(jobs_));  // They may be half written.
    return 0;
  }
  uint64_t bytes = 0;
  std::unique_lock lock(state().mutex);
  for (const auto& job : jobs_) std::erase(state().waiting, job);
  for (const auto& job : jobs_) {
    state().job_done.wait(lock, [&] { return job->stage != Job::Stage::kRunning; });
    bytes += job->bytes;
  }
  lock.unlock();
  // A worker may hold a job for a moment longer, but not what the job refers to.
  for (const auto& job : jobs_) job->commit = nullptr;
  return bytes;
}

TaskQueue::TaskQueue(Scheduler& scheduler, size_t lookahead)
    : OrderedTasks(scheduler, capacity_for(scheduler, lookahead)) {}

TaskQueue::~TaskQueue() {
  if (const uint64_t bytes = drop_jobs(); bytes != 0) scheduler_.budget().remove(bytes);
}

bool TaskQueue::has_room(uint64_t bytes) const {
  return jobs_.empty() || (jobs_.size() < capacity_ && scheduler_.budget().has_room(bytes));
}

void TaskQueue::submit(uint64_t bytes, Task task) {
  while (!has_room(bytes)) commit_oldest();
  auto job = std::make_shared<Job>(Job{.bytes = bytes, .task = std::move(task)});
  std::unique_lock lock = state().lock_for_work();
  jobs_.push_back(std::move(job));
  scheduler_.budget().add(bytes);
  state().bytes_submitted += bytes;
  ++state().jobs_submitted;
  state().waiting.push_back(jobs_.back());
  state().call_for_help(std::move(lock), /*may_ask_host=*/true);
}

void TaskQueue::submit_failure() {
  submit(0, [failure = std::current_exception()]() -> Commit { std::rethrow_exception(failure); });
}

void TaskQueue::commit_oldest() {
  const std::shared_ptr<Job> job = take_oldest(state().waiting);
  scheduler_.budget().remove(job->bytes);
  commit_job(*job);
}

void TaskQueue::commit_all() {
  while (!jobs_.empty()) commit_oldest();
}

SubtaskQueue::SubtaskQueue(Scheduler& scheduler)
    : OrderedTasks(scheduler, std::min(capacity_for(scheduler, 0), kMostSubtasks)) {}

SubtaskQueue::~SubtaskQueue() { drop_jobs(); }

bool SubtaskQueue::has_room(uint64_t bytes) const {
  if (jobs_.empty()) return true;
  if (jobs_.size() >= capacity_) return false;
  for (const auto& job : jobs_) bytes += job->bytes;
  return bytes <= scheduler_.budget().share(Share::kTaskParts);
}

void SubtaskQueue::submit(uint64_t bytes, Task task) {
  while (!has_room(bytes)) commit_oldest();
  auto job = std::make_shared<Job>(Job{.bytes = bytes, .task = std::move(task)});
  std::unique_lock lock = state().lock_for_work();
  jobs_.push_back(std::move(job));
  state().job_done.notify_all();  // The owner may be waiting for the whole task, and can help it.
  state().waiting.push_back(jobs_.back());
  state().call_for_help(std::move(lock), /*may_ask_host=*/false);
  if (capacity_ == 1) commit_oldest();  // While the part is still in cache.
}

// While it waits, a task keeps to its own parts, which are short.
void SubtaskQueue::commit_oldest() { commit_job(*take_oldest(jobs_)); }

void SubtaskQueue::commit_all() {
  while (!jobs_.empty()) commit_oldest();
}

}  // namespace tailrace
