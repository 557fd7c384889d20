#include "python/call.h"

#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace tailrace::python {
namespace {

bool ctrl_c_raises_here() {
  const ExitGuard guard;
  // `signal` wraps this module in conversions that take longer than a small query.
  const nb::module_ signal = nb::module_::import_("_signal");
  if (!signal.attr("getsignal")(SIGINT).is(signal.attr("default_int_handler"))) return false;
  const nb::object main_thread = nb::module_::import_("threading").attr("main_thread")();
  return nb::cast<unsigned long>(main_thread.attr("ident")) == PyThread_get_thread_ident();
}

}  // namespace

/// Those that wait for a thread which is within run().
class Call::Warnings {
 public:
  /// Of the call that this thread is running, if any.
  static inline thread_local const Warnings* current = nullptr;

  void add(const std::string& message) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(message);
  }

  void raise_if_on_calling_thread() {
    if (current != this) return;
    for (const std::string& message : take_all()) {
      call_python("a warning", [&] { nb::module_::import_("tailrace._error").attr("warn")(to_str(message)); });
    }
  }

 private:
  std::vector<std::string> take_all() {
    const std::lock_guard lock(mutex_);
    return std::exchange(waiting_, {});
  }

  std::mutex mutex_;
  std::vector<std::string> waiting_;
};

Call::Call() : warnings_(std::make_shared<Warnings>()) {
  if (ctrl_c_raises_here()) interruptible_thread_ = std::this_thread::get_id();
}

Context Call::watch(Context context) const {
  context.stop = stop_.get_token();
  context.on_warning = [warnings = warnings_](const std::string& message) {
    warnings->add(message);
    warnings->raise_if_on_calling_thread();
  };
  // A warning that the program has made an error must end a write before its commit, so none waits for the end.
  context.on_progress = [warnings = warnings_](const Progress&) { warnings->raise_if_on_calling_thread(); };
  return context;
}

void Call::raise_warnings() const { warnings_->raise_if_on_calling_thread(); }

Call::Turn::Turn(const Call& call) : call_(call), outer_(std::exchange(Warnings::current, call.warnings_.get())) {
  if (call.interruptible_thread_ != std::this_thread::get_id() || call.stop_.stop_requested()) return;
  interrupt_.emplace(call.stop_, std::initializer_list<int>{SIGINT});
}

Call::Turn::~Turn() {
  Warnings::current = outer_;
  if (!interrupt_) return;
  interrupt_.reset();
  // Python may have raised KeyboardInterrupt already, in a callback or a generator, where Arrow's C interface turned it
  // into text. So it is raised again. If it is still pending, this changes nothing.
  if (call_.stop_.stop_requested()) PyErr_SetInterrupt();
}

}  // namespace tailrace::python
