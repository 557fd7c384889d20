// Crossing between native code and the interpreter: the GIL, its exit, references and exceptions.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <string>
#include <string_view>

#include "tailrace/error.h"

namespace tailrace::python {

namespace nb = nanobind;

/// Makes Error and a failed allocation reach Python as tailrace.Error, and watches for the interpreter's exit.
void attach_to_interpreter();

/// Stands around native code that takes the GIL or runs Python code, in a function that is not `noexcept`.
///
/// Once the interpreter is exiting, Python before 3.14 ends any other thread that asks for the GIL with pthread_exit().
/// That unwinds the stack, and aborts the process at the first destructor or `catch (...)`. This guard halts the thread
/// instead, until the process ends, as later releases of Python do.
class ExitGuard {
 public:
  ExitGuard() = default;
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();
};

/// Stands around a call into another library that may run Python code, such as pyarrow's reader of a generator.
///
/// That library's own destructors would abort the process before an ExitGuard was reached. So the interpreter's exit
/// waits a moment for such calls to return, and from then on other threads are halted before they make one.
class ForeignCall {
 public:
  ForeignCall();
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;
  ~ForeignCall();

 private:
  ExitGuard guard_;
};

/// Holds the GIL, on any thread. Throws kCancelled if the interpreter is exiting.
class HeldGil {
 public:
  HeldGil();
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;
  ~HeldGil();

 private:
  PyGILState_STATE state_;
};

/// Lets go of the GIL, if this thread holds it, for as long as it lives. Whatever waits for the library's threads needs
/// one, since they may be waiting to call Python.
class NativeWork {
 public:
  NativeWork();
  NativeWork(const NativeWork&) = delete;
  NativeWork& operator=(const NativeWork&) = delete;
  ~NativeWork();

 private:
  PyThreadState* released_ = nullptr;
};

template <class Action>
auto without_gil(const Action& action) {
  const NativeWork work;
  return action();
}

/// A reference to a Python object that any thread may copy and drop, with or without the GIL.
using SharedObject = std::shared_ptr<const nb::object>;

SharedObject share(nb::object object);

/// Bytes that should be UTF-8, as a str in which those that are not are escaped.
nb::str to_str(std::string_view text);

/// Paths cross as bytes, because they need not be UTF-8.
inline std::string to_string(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nb::bytes to_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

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
/// It is not inlined, because the compiler may leave out the guard's clean-up in a caller that is `noexcept`.
template <class Action>
[[gnu::noinline]] decltype(auto) call_python(std::string_view place, Action&& action) {
  const HeldGil gil;
  try {
    const ExitGuard guard;
    return action();
  } catch (const nb::python_error& error) {
    throw PythonError(error, place);
  }
}

}  // namespace tailrace::python
