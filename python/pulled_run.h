// Work that Python pulls a piece at a time. It must survive threads that share it, forks and the interpreter's exit.
#pragma once

#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <tuple>

#include "python/call.h"

namespace tailrace::python {

/// Owns a `Producer`, such as a Reader, which starts no thread before it is first pulled.
/// It is made under the GIL, and any thread may use or destroy it, with or without the GIL.
template <class Producer>
class PulledRun {
 public:
  /// `make` is given the Call that the producer's context must be watched by.
  template <class Make>
  explicit PulledRun(const Make& make) : producer_(std::make_unique<Producer>(make(call_))) {}
  PulledRun(const PulledRun&) = delete;
  PulledRun& operator=(const PulledRun&) = delete;

  ~PulledRun() {
    call_.cancel();
    // Destroying a producer waits for its threads. A forked child does not have them, and at the interpreter's exit
    // they may have been halted in a call to Python. Either process gets the memory back when it ends.
    if (belongs_to_parent() || !Py_IsInitialized()) {
      std::ignore = producer_.release();
      return;
    }
    const NativeWork work;
    producer_.reset();
  }

  /// Calls `step(producer)` without the GIL, on one thread at a time, unless an earlier one has returned false for the
  /// end. Throws kInvalidArgument in a child that was forked in the middle of the run.
  template <class Step>
  void pull(const Step& step) {
    pid_t process = kNotStarted;
    process_.compare_exchange_strong(process, getpid());
    if (process == kEnded) return;
    if (belongs_to_parent()) {
      throw Error(ErrorCode::kInvalidArgument,
                  "these batches were being read when the process forked; in the child, read the scan from its start");
    }
    call_.run([&] {
      const std::lock_guard lock(mutex_);
      if (!step(*producer_)) process_ = kEnded;
    });
  }

 private:
  /// What `process_` holds besides the id of the process whose threads do the work.
  static constexpr pid_t kNotStarted = 0;
  static constexpr pid_t kEnded = -1;

  bool belongs_to_parent() const {
    const pid_t process = process_;
    return process != kNotStarted && process != kEnded && process != getpid();
  }

  Call call_;
  std::unique_ptr<Producer> producer_;
  std::atomic<pid_t> process_ = kNotStarted;
  std::mutex mutex_;
};

}  // namespace tailrace::python
