#include "python/streams.h"

#include <unistd.h>

#include <tuple>
#include <utility>

namespace tailrace::python {
namespace {

/// Stands between the library and a producer, which may take the GIL and run Python code.
struct ForeignStream {
  static ArrowArrayStream* inner(ArrowArrayStream* stream) {
    return static_cast<ArrowArrayStream*>(stream->private_data);
  }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
    const ForeignCall call;
    return inner(stream)->get_schema(inner(stream), out);
  }

  static int get_next(ArrowArrayStream* stream, ArrowArray* out) {
    const ForeignCall call;
    return inner(stream)->get_next(inner(stream), out);
  }

  static const char* get_last_error(ArrowArrayStream* stream) { return inner(stream)->get_last_error(inner(stream)); }

  static void release(ArrowArrayStream* stream) {
    const ForeignCall call;
    ReleaseArrow()(inner(stream));
    stream->release = nullptr;
  }
};

}  // namespace

Batches::Batches(const PlannedScan& planned)
    : scan_(planned.for_call(call_)), reader_(std::make_unique<Reader>(scan_.read())) {}

Batches::~Batches() {
  call_.cancel();
  // Destroying a reader waits for its threads. A forked child does not have them, and at the interpreter's exit they
  // may have been halted in a call to Python. Either process gets the memory back when it ends.
  if (belongs_to_parent() || !Py_IsInitialized()) {
    std::ignore = reader_.release();
    return;
  }
  const NativeWork work;
  reader_.reset();
}

bool Batches::belongs_to_parent() const {
  const pid_t process = process_;
  return process != kNotStarted && process != kEnded && process != getpid();
}

bool Batches::next(ArrowArray* out) {
  *out = {};
  pid_t process = kNotStarted;
  process_.compare_exchange_strong(process, getpid());
  if (process == kEnded) return false;
  if (belongs_to_parent()) {
    throw Error(ErrorCode::kInvalidArgument,
                "these batches were being read when the process forked; in the child, read the scan from its start");
  }
  const Owned<ArrowArray> batch = make_owned<ArrowArray>();
  call_.run([&] {
    const std::lock_guard lock(mutex_);
    if (!reader_->next(batch.get())) process_ = kEnded;
  });
  *out = std::exchange(*batch, {});
  return out->release != nullptr;
}

nb::capsule stream_capsule(const PlannedScan& planned) {
  Owned<ArrowArrayStream> stream = make_owned<ArrowArrayStream>();
  export_stream(std::make_shared<Batches>(planned), stream.get());
  return to_capsule(std::move(stream));
}

Owned<ArrowArrayStream> import_stream(const nb::capsule& capsule) {
  Owned<ArrowArrayStream> stream = make_owned<ArrowArrayStream>();
  Owned<ArrowArrayStream> inner = make_owned<ArrowArrayStream>();
  *inner = std::exchange(*from_capsule<ArrowArrayStream>(capsule), {});
  *stream = {.get_schema = ForeignStream::get_schema,
             .get_next = ForeignStream::get_next,
             .get_last_error = ForeignStream::get_last_error,
             .release = ForeignStream::release,
             .private_data = inner.release()};
  return stream;
}

}  // namespace tailrace::python
