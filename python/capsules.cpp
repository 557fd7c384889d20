#include "python/capsules.h"

#include "api/access.h"

namespace tailrace::python {
namespace {

/// Stands between the library's stream and a consumer, which may call it with or without the GIL.
struct GuardedStream {
  Cancellation cancellation;
  CHandle<ArrowArrayStream> inner;

  static GuardedStream& of(ArrowArrayStream* stream) { return *static_cast<GuardedStream*>(stream->private_data); }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
    ArrowArrayStream* inner = of(stream).inner.get();
    return inner->get_schema(inner, out);
  }

  static int get_next(ArrowArrayStream* stream, ArrowArray* out) {
    const NativeWork work(of(stream).cancellation);
    ArrowArrayStream* inner = of(stream).inner.get();
    return inner->get_next(inner, out);
  }

  static const char* get_last_error(ArrowArrayStream* stream) {
    ArrowArrayStream* inner = of(stream).inner.get();
    return inner->get_last_error(inner);
  }

  static void release(ArrowArrayStream* stream) {
    const NativeWork work;
    delete &of(stream);
    stream->release = nullptr;
  }
};

}  // namespace

Scan cancelled_by(const Scan& scan, const Cancellation& cancellation) {
  Scan::State state = Access::state(scan);
  state.context.stop = cancellation.token();
  return Access::make(std::move(state));
}

nb::capsule stream_capsule(const Scan& scan) {
  auto guarded = std::make_unique<GuardedStream>();
  cancelled_by(scan, guarded->cancellation).read().export_stream(guarded->inner.get());
  ArrowArrayStream stream = {.get_schema = GuardedStream::get_schema,
                             .get_next = GuardedStream::get_next,
                             .get_last_error = GuardedStream::get_last_error,
                             .release = GuardedStream::release,
                             .private_data = guarded.release()};
  return to_capsule(CHandle(&stream));
}

}  // namespace tailrace::python
