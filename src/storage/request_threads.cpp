#include "storage/request_threads.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/error.h"

namespace tailrace {
namespace {

class RequestThreads {
 public:
  /// It is never destroyed, since its threads may still be waiting for a store when the process ends.
  static RequestThreads& of_this_process() {
    static std::atomic<RequestThreads*> current = nullptr;
    RequestThreads* threads = current;
    while (threads == nullptr || threads->process_ != getpid()) {
      auto made = std::make_unique<RequestThreads>();
      if (current.compare_exchange_strong(threads, made.get())) threads = made.release();
    }
    return *threads;
  }

  void start(std::function<void()> request) {
    std::unique_lock lock(mutex_);
    if (waiting_.size() >= idle_ && threads_ < kMostThreads) add_thread();
    waiting_.push_back(std::move(request));
    lock.unlock();
    has_request_.notify_one();
  }

 private:
  /// A little over what one scan keeps open, which leaves room for another's listing.
  static constexpr size_t kMostThreads = 128;
  static constexpr std::chrono::seconds kIdleLife{20};

  void add_thread() {
    try {
      std::thread([this] { work(); }).detach();
      ++threads_;
      ++idle_;
    } catch (const std::system_error& error) {
      if (threads_ == 0) fail(ErrorCode::kLimit, "cannot start a thread for requests to a store: {}", error.what());
    }
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (has_request_.wait_for(lock, kIdleLife, [&] { return !waiting_.empty(); })) {
      std::function<void()> request = std::move(waiting_.front());
      waiting_.pop_front();
      --idle_;
      lock.unlock();
      request();
      request = nullptr;  // What it holds may take locks of its own as it goes.
      lock.lock();
      ++idle_;
    }
    --idle_;
    --threads_;
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable has_request_;
  std::deque<std::function<void()>> waiting_;
  size_t threads_ = 0;
  size_t idle_ = 0;
};

}  // namespace

void start_request(std::function<void()> request) { RequestThreads::of_this_process().start(std::move(request)); }

}  // namespace tailrace
