#include "scan/scheduler.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/numbers.h"

namespace tailrace {

/// The parts of tasks get a quarter of the memory limit, shared evenly among the threads.
constexpr uint64_t kLimitDivisorForParts = 4;

struct TaskQueue::Job {
  enum class Stage { kWaiting, kRunning, kDone };

  uint64_t bytes = 0;
  Task task;
  Commit commit;
  std::exception_ptr failure;
  Stage stage = Stage::kWaiting;
};

struct Scheduler::State : std::enable_shared_from_this<State> {
  using Job = TaskQueue::Job;
  using Lock = std::unique_lock<std::mutex>;

  /// Runs a waiting job, without the lock meanwhile.
  void run(const std::shared_ptr<Job>& wanted, Lock& lock) {
    const std::shared_ptr<Job> job = wanted;  // NOLINT(performance-unnecessary-copy-initialization): it may be erased.
    std::erase(waiting, job);
    job->stage = Job::Stage::kRunning;
    lock.unlock();
    try {
      const ResourceScope scope(resources);
      const TaskQueue::Task task = std::exchange(job->task, nullptr);
      check_cancelled();
      job->commit = task();
    } catch (...) {
      job->failure = std::current_exception();
    }
    lock.lock();
    job->stage = Job::Stage::kDone;
    job_done.notify_all();
  }

  void check_cancelled() const {
    if (context.stop.stop_requested()) fail(ErrorCode::kCancelled, "the query was cancelled");
  }

  /// What a thread of the host's pool does: it never waits for more work.
  void drain() {
    Lock lock(mutex);
    while (!waiting.empty()) run(waiting.front(), lock);
    --helpers;
  }

  /// What one of our own threads does.
  void work() {
    Lock lock(mutex);
    while (true) {
      job_added.wait(lock, [&] { return closing || !waiting.empty(); });
      if (closing) return;
      run(waiting.front(), lock);
    }
  }

  /// Gets another thread to work, if one is allowed and there is enough for it to do.
  void call_for_help(Lock lock, bool may_ask_host) {
    // Starting a thread costs about as much as decoding this much.
    constexpr uint64_t kWorthyBytes = 256 * kKiB;
    constexpr uint64_t kWorthyJobs = 32;
    if (helpers + 1 >= context.threads || waiting.size() < 2) return job_added.notify_one();
    if (context.submit) {
      if (!may_ask_host) return;
      ++helpers;
      lock.unlock();
      return context.submit([weak = weak_from_this()] {
        if (const auto state = weak.lock()) state->drain();
      });
    }
    job_added.notify_one();
    if (bytes_submitted < kWorthyBytes && jobs_submitted < kWorthyJobs) return;
    try {
      workers.emplace_back([this] { work(); });
      ++helpers;
    } catch (const std::system_error&) {
      helpers = context.threads;  // The system has no more threads for us; those that we have do the work.
    }
  }

  Context context;
  std::shared_ptr<Resources> resources;

  uint64_t bytes_in_flight = 0;  // Used only by the thread that owns the scheduler.

  std::mutex mutex;
  std::condition_variable job_added;
  std::condition_variable job_done;
  std::vector<std::thread> workers;
  uint64_t bytes_submitted = 0;
  uint64_t jobs_submitted = 0;
  std::deque<std::shared_ptr<Job>> waiting;
  unsigned helpers = 0;
  bool closing = false;
};

Scheduler::Scheduler(Context context, std::shared_ptr<Resources> resources) : state_(std::make_shared<State>()) {
  state_->resources = resources ? std::move(resources) : std::make_shared<Resources>(context.allocator);
  state_->context = std::move(context);
  state_->context.threads = std::max(1U, state_->context.threads);
}

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->closing = true;
  }
  state_->job_added.notify_all();
  for (std::thread& worker : state_->workers) worker.join();
}

unsigned Scheduler::threads() const { return state_->context.threads; }
uint64_t Scheduler::memory_limit() const { return state_->context.memory_limit; }
const std::shared_ptr<Resources>& Scheduler::resources() const { return state_->resources; }
void Scheduler::check_cancelled() const { state_->check_cancelled(); }

// Twice the threads, so that a slow task does not leave the others idle.
TaskQueue::TaskQueue(Scheduler& scheduler, size_t lookahead)
    : scheduler_(scheduler), window_(scheduler.threads() == 1 ? 1 : 2 * size_t{scheduler.threads()} + lookahead) {}

TaskQueue::TaskQueue(Scheduler& scheduler, WithinTask) : TaskQueue(scheduler) {
  constexpr size_t kMostParts = 8;  // One task cannot keep more threads busy, and every running task may hold as many.
  window_ = std::min(window_, kMostParts);
  is_within_task_ = true;
}

TaskQueue::~TaskQueue() {
  Scheduler::State& state = *scheduler_.state_;
  std::unique_lock lock(state.mutex);
  for (const auto& job : jobs_) std::erase(state.waiting, job);
  for (const auto& job : jobs_) {
    state.job_done.wait(lock, [&] { return job->stage != Job::Stage::kRunning; });
    if (!is_within_task_) state.bytes_in_flight -= job->bytes;
  }
  lock.unlock();
  // A worker may hold a job for a moment longer, but not what the job refers to.
  for (const auto& job : jobs_) job->commit = nullptr;
}

bool TaskQueue::has_room(uint64_t bytes) const {
  if (jobs_.empty()) return true;
  if (jobs_.size() >= window_) return false;
  const uint64_t limit = scheduler_.memory_limit();
  if (limit == 0) return true;
  if (!is_within_task_) return saturating_add(scheduler_.state_->bytes_in_flight, bytes) <= limit;
  for (const auto& job : jobs_) bytes += job->bytes;
  return bytes <= limit / kLimitDivisorForParts / scheduler_.threads();
}

void TaskQueue::submit(uint64_t bytes, Task task) {
  while (!has_room(bytes)) commit_oldest();
  Scheduler::State& state = *scheduler_.state_;
  jobs_.push_back(std::make_shared<Job>(Job{.bytes = bytes, .task = std::move(task)}));
  std::unique_lock lock(state.mutex);
  if (is_within_task_) {
    state.job_done.notify_all();  // The owner may be waiting for the whole task, and can help it.
  } else {
    state.bytes_in_flight += bytes;
    state.bytes_submitted += bytes;
    ++state.jobs_submitted;
  }
  state.waiting.push_back(jobs_.back());
  state.call_for_help(std::move(lock), !is_within_task_);
  if (is_within_task_ && window_ == 1) commit_oldest();  // While the part is still in cache.
}

/// What to do until the oldest is done, if anything. A task keeps to its own parts, which are short. Needs the lock.
std::shared_ptr<TaskQueue::Job> TaskQueue::next_to_run() const {
  const auto is_waiting = [](const std::shared_ptr<Job>& job) { return job->stage == Job::Stage::kWaiting; };
  const auto& candidates = is_within_task_ || is_waiting(jobs_.front()) ? jobs_ : scheduler_.state_->waiting;
  const auto found = std::ranges::find_if(candidates, is_waiting);
  return found == candidates.end() ? nullptr : *found;
}

void TaskQueue::commit_oldest() {
  Scheduler::State& state = *scheduler_.state_;
  const std::shared_ptr<Job> job = jobs_.front();
  {
    std::unique_lock lock(state.mutex);
    while (job->stage != Job::Stage::kDone) {
      if (const std::shared_ptr<Job> next = next_to_run()) {
        state.run(next, lock);
      } else {
        state.job_done.wait(lock);
      }
    }
  }
  jobs_.pop_front();
  if (!is_within_task_) state.bytes_in_flight -= job->bytes;
  if (job->failure) std::rethrow_exception(std::exchange(job->failure, nullptr));
  state.check_cancelled();
  if (const Commit commit = std::exchange(job->commit, nullptr)) commit();
}

void TaskQueue::commit_all() {
  while (!jobs_.empty()) commit_oldest();
}

}  // namespace tailrace
