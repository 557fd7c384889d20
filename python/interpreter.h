// Crossing between native code and the interpreter: the GIL, Ctrl-C, references and exceptions.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

#include "cli/interrupt.h"
#include "tailrace/error.h"

namespace tailrace::python {

namespace nb = nanobind;

/// A reference to a Python object that any thread may copy and drop, with or without the GIL.
using SharedObject = std::shared_ptr<const nb::object>;

SharedObject share(nb::object object);

/// Bytes that should be UTF-8, as a str in which those that are not are escaped.
nb::str to_str(std::string_view text);

inline std::string to_string(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// A Python exception on its way through the library. It comes out as the cause of a tailrace.Error.
class PythonError final : public Error {
 public:
  /// Needs the GIL. `place` stands in front of the message.
  PythonError(const nb::python_error& error, std::string_view place);

  const nb::object& exception() const { return *exception_; }

 private:
  SharedObject exception_;
};

/// Runs `action` under the GIL, from any thread. What it raises is thrown as a PythonError at `place`.
template <class Action>
decltype(auto) call_python(std::string_view place, Action&& action) {
  const nb::gil_scoped_acquire gil;
  try {
    return action();
  } catch (const nb::python_error& error) {
    throw PythonError(error, place);
  }
}

/// Makes Error and a failed allocation reach Python as tailrace.Error.
void register_error_translator();

/// What Ctrl-C cancels: one call, or one stream. Made under the GIL.
class Cancellation {
 public:
  Cancellation();

  std::stop_token token() const { return stop_.get_token(); }

 private:
  friend class NativeWork;

  std::stop_source stop_;
  /// The main thread, if this was made there and Ctrl-C means KeyboardInterrupt. A program with a handler of its own
  /// decides for itself when to stop.
  std::thread::id interruptible_thread_;
};

/// Lets go of the GIL, if this thread holds it, for as long as it lives. Whatever waits for the library's threads needs
/// one, since they may be waiting to call Python.
class NativeWork {
 public:
  NativeWork();
  /// Meanwhile Ctrl-C also requests the stop.
  explicit NativeWork(const Cancellation& cancellation);

 private:
  std::optional<nb::gil_scoped_release> released_;
  std::optional<cli::InterruptGuard> interrupt_;
};

}  // namespace tailrace::python
