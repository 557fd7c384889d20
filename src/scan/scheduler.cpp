#include "scan/scheduler.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/numbers.h"

namespace tailrace {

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

  /// What a thread of the host's pool does: it never waits.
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
  void call_for_help(Lock lock) {
    // Starting a thread costs about as much as decoding this much.
    constexpr uint64_t kWorthyBytes = 256 * kKiB;
    constexpr uint64_t kWorthyJobs = 32;
    if (helpers + 1 >= context.threads || waiting.size() < 2) return job_added.notify_one();
    if (context.submit) {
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

  // Used only by the thread that owns the scheduler.
  std::vector<std::thread> workers;
  uint64_t bytes_in_flight = 0;
  uint64_t bytes_submitted = 0;
  uint64_t jobs_submitted = 0;

  std::mutex mutex;
  std::condition_variable job_added;
  std::condition_variable job_done;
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

TaskQueue::TaskQueue(Scheduler& scheduler, size_t lookahead) : scheduler_(scheduler), lookahead_(lookahead) {}

TaskQueue::~TaskQueue() {
  Scheduler::State& state = *scheduler_.state_;
  std::unique_lock lock(state.mutex);
  for (const auto& job : jobs_) std::erase(state.waiting, job);
  for (const auto& job : jobs_) {
    state.job_done.wait(lock, [&] { return job->stage != Job::Stage::kRunning; });
    state.bytes_in_flight -= job->bytes;
  }
  lock.unlock();
  // A worker may hold a job for a moment longer, but not what the job refers to.
  for (const auto& job : jobs_) job->commit = nullptr;
}

bool TaskQueue::has_room(uint64_t bytes) const {
  if (jobs_.empty()) return true;
  // Twice the threads, so that a slow task does not leave the others idle.
  const uint64_t window = scheduler_.threads() == 1 ? 1 : 2 * uint64_t{scheduler_.threads()} + lookahead_;
  const uint64_t limit = scheduler_.memory_limit();
  return jobs_.size() < window && (limit == 0 || saturating_add(scheduler_.state_->bytes_in_flight, bytes) <= limit);
}

void TaskQueue::submit(uint64_t bytes, Task task) {
  while (!has_room(bytes)) commit_oldest();
  Scheduler::State& state = *scheduler_.state_;
  jobs_.push_back(std::make_shared<Job>(Job{.bytes = bytes, .task = std::move(task)}));
  state.bytes_in_flight += bytes;
  state.bytes_submitted += bytes;
  ++state.jobs_submitted;
  std::unique_lock lock(state.mutex);
  state.waiting.push_back(jobs_.back());
  state.call_for_help(std::move(lock));
}

void TaskQueue::commit_oldest() {
  Scheduler::State& state = *scheduler_.state_;
  const std::shared_ptr<Job> job = jobs_.front();
  {
    std::unique_lock lock(state.mutex);
    while (job->stage != Job::Stage::kDone) {
      if (job->stage == Job::Stage::kWaiting) {
        state.run(job, lock);
      } else if (!state.waiting.empty()) {
        state.run(state.waiting.front(), lock);
      } else {
        state.job_done.wait(lock);
      }
    }
  }
  jobs_.pop_front();
  state.bytes_in_flight -= job->bytes;
  if (job->failure) std::rethrow_exception(std::exchange(job->failure, nullptr));
  state.check_cancelled();
  if (const Commit commit = std::exchange(job->commit, nullptr)) commit();
}

void TaskQueue::commit_all() {
  while (!jobs_.empty()) commit_oldest();
}

}  // namespace tailrace
