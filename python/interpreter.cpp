#include "python/interpreter.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <new>
#include <thread>

#include "api/error_names.h"

namespace tailrace::python {
namespace {

/// The thread that runs the interpreter's exit, once that has begun.
std::atomic<std::thread::id> exiting_thread;

std::atomic<int> foreign_calls = 0;
std::atomic<bool> are_foreign_calls_closed = false;

/// A call that takes longer is most likely waiting for input that will not come, and then does no harm.
constexpr auto kLongestWaitAtExit = std::chrono::milliseconds(500);

void close_foreign_calls() {
  if (exiting_thread != std::this_thread::get_id()) return;  // The exit handlers were cleared, and not run.
  are_foreign_calls_closed = true;
  const NativeWork work;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtExit;
  while (foreign_calls > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Whether asking for the GIL would end this thread.
bool is_shut_out() {
  if (Py_IsInitialized()) return false;
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

bool can_call_python() { return Py_IsInitialized() || (!is_shut_out() && PyGILState_GetThisThreadState() != nullptr); }

// These are not inlined for the same reason as call_python().

[[gnu::noinline]] PyGILState_STATE take_gil() {
  const ExitGuard guard;
  return PyGILState_Ensure();
}

[[gnu::noinline]] void take_gil_back(PyThreadState* state) {
  const ExitGuard guard;
  PyEval_RestoreThread(state);
}

[[gnu::noinline]] void drop_reference(nb::handle object) {
  if (!Py_IsInitialized()) return;
  const ExitGuard guard;
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_XDECREF(object.ptr());
  PyGILState_Release(state);
}

std::string describe(const nb::python_error& error) {
  const ExitGuard guard;
  const nb::str text(error.value());
  if (nb::len(text) == 0) return nb::type_name(error.type()).c_str();
  return to_string(nb::bytes(text.attr("encode")("utf-8", "backslashreplace")));
}

void raise_exception(const nb::object& exception) { PyErr_SetObject(exception.type().ptr(), exception.ptr()); }

void raise_error(ErrorCode code, std::string_view message, const nb::object& cause = {}) {
  const ExitGuard guard;
  // Ctrl-C is what ended the work, and so what the caller should see.
  if (PyErr_CheckSignals() != 0) return;
  // The same goes for a KeyboardInterrupt or SystemExit that was raised in a callback, and for a warning that the
  // program has made an error.
  if (cause && (!nb::isinstance(cause, PyExc_Exception) || nb::isinstance(cause, PyExc_Warning))) {
    return raise_exception(cause);
  }
  // Of what a stream's generator raised, pyarrow passes on only the text of the traceback.
  if (message.ends_with("\nKeyboardInterrupt\n")) return PyErr_SetNone(PyExc_KeyboardInterrupt);

  // One of our own errors, as from an item of an iterable, keeps its code.
  const nb::object error_type = nb::module_::import_("tailrace._error").attr("Error");
  const bool is_ours = cause && nb::isinstance(cause, error_type);
  const nb::object error =
      error_type(is_ours ? nb::getattr(cause, "code") : nb::cast(code_name(code)), to_str(message));
  if (cause) error.attr("__cause__") = cause;
  raise_exception(error);
}

void translate_exception(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const PythonError& error) {
    raise_error(error.code(), error.what(), error.exception());
  } catch (const Error& error) {
    raise_error(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    raise_error(ErrorCode::kLimit, "out of memory");
  }
}

}  // namespace

void attach_to_interpreter() {
  nb::register_exception_translator(translate_exception);
  // Exit handlers may still need other threads. Their arguments are dropped once the last of them has run.
  const nb::capsule after_all_handlers(&foreign_calls, [](void*) noexcept { close_foreign_calls(); });
  const nb::object note_exit = nb::cpp_function([](nb::handle) { exiting_thread = std::this_thread::get_id(); });
  nb::module_::import_("atexit").attr("register")(note_exit, after_all_handlers);
}

ForeignCall::ForeignCall() {
  ++foreign_calls;
  if (!are_foreign_calls_closed || exiting_thread == std::this_thread::get_id()) return;
  --foreign_calls;
  const NativeWork work;
  while (true) pause();
}

ForeignCall::~ForeignCall() { --foreign_calls; }

ExitGuard::~ExitGuard() {
  while (is_shut_out()) pause();
}

HeldGil::HeldGil() {
  if (!can_call_python()) throw Error(ErrorCode::kCancelled, "the interpreter is exiting");
  state_ = take_gil();
}

HeldGil::~HeldGil() { PyGILState_Release(state_); }

NativeWork::NativeWork() {
  if (Py_IsInitialized() && PyGILState_Check() != 0) released_ = PyEval_SaveThread();
}

NativeWork::~NativeWork() {
  if (released_ != nullptr) take_gil_back(released_);
}

SharedObject share(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const std::unique_ptr<nb::object> owner(held);
            drop_reference(held->release());
          }};
}

nb::str to_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

PythonError::PythonError(const nb::python_error& error, std::string_view place)
    : Error(ErrorCode::kIo, std::string(place) + ": " + describe(error)),
      exception_(share(nb::borrow(error.value()))) {}

}  // namespace tailrace::python
