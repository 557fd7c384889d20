#include "python/interpreter.h"

#include <new>

#include "base/format.h"

namespace tailrace::python {
namespace {

const char* code_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::kCorrupt: return "corrupt";
    case ErrorCode::kUnsupported: return "unsupported";
    case ErrorCode::kInvalidArgument: return "invalid_argument";
    case ErrorCode::kLimit: return "limit";
    case ErrorCode::kCancelled: return "cancelled";
    case ErrorCode::kIo: break;
  }
  return "io";
}

std::string describe(const nb::python_error& error) {
  const nb::str text(error.value());
  if (nb::len(text) == 0) return nb::type_name(error.type()).c_str();
  return to_string(nb::bytes(text.attr("encode")("utf-8", "backslashreplace")));
}

void raise_exception(const nb::object& exception) { PyErr_SetObject(exception.type().ptr(), exception.ptr()); }

void raise_error(ErrorCode code, std::string_view message, const nb::object& cause = {}) {
  // Ctrl-C is what ended the work, and so what the caller should see.
  if (PyErr_CheckSignals() != 0) return;
  // The same goes for a KeyboardInterrupt or SystemExit that was raised in a callback.
  if (cause && !nb::isinstance(cause, PyExc_Exception)) return raise_exception(cause);

  const nb::object error = nb::module_::import_("tailrace._error").attr("Error")(code_name(code), to_str(message));
  if (cause) error.attr("__cause__") = cause;
  raise_exception(error);
}

bool ctrl_c_raises_here() {
  // `signal` wraps this module in conversions that take longer than a small query.
  const nb::module_ signal = nb::module_::import_("_signal");
  if (!signal.attr("getsignal")(SIGINT).is(signal.attr("default_int_handler"))) return false;
  const nb::object main_thread = nb::module_::import_("threading").attr("main_thread")();
  return nb::cast<unsigned long>(main_thread.attr("ident")) == PyThread_get_thread_ident();
}

}  // namespace

SharedObject share(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const std::unique_ptr<nb::object> owner(held);
            const nb::handle reference = held->release();
            if (!Py_IsInitialized()) return;
            const nb::gil_scoped_acquire gil;
            reference.dec_ref();
          }};
}

nb::str to_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

PythonError::PythonError(const nb::python_error& error, std::string_view place)
    : Error(ErrorCode::kIo, format("{}: {}", place, describe(error))), exception_(share(nb::borrow(error.value()))) {}

void register_error_translator() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const PythonError& error) {
      raise_error(error.code(), error.what(), error.exception());
    } catch (const Error& error) {
      raise_error(error.code(), error.what());
    } catch (const std::bad_alloc&) {
      raise_error(ErrorCode::kLimit, "out of memory");
    }
  });
}

Cancellation::Cancellation() {
  if (ctrl_c_raises_here()) interruptible_thread_ = std::this_thread::get_id();
}

NativeWork::NativeWork() {
  if (Py_IsInitialized() && PyGILState_Check() != 0) released_.emplace();
}

NativeWork::NativeWork(const Cancellation& cancellation) : NativeWork() {
  if (cancellation.interruptible_thread_ != std::this_thread::get_id()) return;
  interrupt_.emplace(cancellation.stop_, std::initializer_list<int>{SIGINT});
}

}  // namespace tailrace::python
