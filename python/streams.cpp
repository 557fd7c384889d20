#include "python/streams.h"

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
    : scan_(planned.scan), run_([&](const Call& call) { return planned.for_call(call).read(); }) {}

bool Batches::next(ArrowArray* out) {
  *out = {};
  const Owned<ArrowArray> batch = make_owned<ArrowArray>();
  run_.pull([&](Reader& reader) { return reader.next(batch.get()); });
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
