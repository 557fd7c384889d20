// What ties a query to the Python code that asked for it: Ctrl-C and warnings.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <thread>
#include <type_traits>

#include "cli/interrupt.h"
#include "python/interpreter.h"
#include "tailrace/context.h"

namespace tailrace::python {

/// One call into the library, or one stream. It is made under the GIL.
///
///     const Call call;
///     return call.run([&] { return scan.with_context(call.watch(context)).count(); });
class Call {
 public:
  Call();

  /// `context`, which Ctrl-C now stops and whose warnings become a tailrace.InputWarning. It may outlive this call.
  Context watch(Context context) const;

  /// Runs `action` without the GIL. Warnings are raised on this thread, whichever thread found them, so that they point
  /// at the user's line and obey the filters around it. Any number of threads may run at once.
  template <class Action>
  auto run(const Action& action) const {
    const NativeWork work;
    const Turn turn(*this);
    if constexpr (std::is_void_v<decltype(action())>) {
      action();
      raise_warnings();
    } else {
      auto result = action();
      raise_warnings();
      return result;
    }
  }

  void cancel() const { stop_.request_stop(); }

 private:
  class Warnings;

  /// A thread's time within run().
  class Turn {
   public:
    explicit Turn(const Call& call);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    const Call& call_;
    const Warnings* outer_;
    std::optional<cli::InterruptGuard> interrupt_;
  };

  void raise_warnings() const;

  mutable std::stop_source stop_;
  /// The main thread, if this was made there and Ctrl-C means KeyboardInterrupt. A program with a handler of its own
  /// decides for itself when to stop.
  std::thread::id interruptible_thread_;
  std::shared_ptr<Warnings> warnings_;
};

}  // namespace tailrace::python
