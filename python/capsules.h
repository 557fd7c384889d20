// Arrow's PyCapsule interface.
#pragma once

#include <concepts>
#include <memory>

#include "python/interpreter.h"
#include "tailrace/arrow_abi.h"

namespace tailrace::python {

/// Releases an ArrowSchema, ArrowArray or ArrowArrayStream, unless a consumer has moved it out, and frees the struct.
struct ReleaseArrow {
  template <class Struct>
  void operator()(Struct* owned) const {
    if (owned->release != nullptr) owned->release(owned);
    delete owned;
  }
};

template <class Struct>
using Owned = std::unique_ptr<Struct, ReleaseArrow>;

/// An empty struct, for a producer to fill.
template <class Struct>
Owned<Struct> make_owned() {
  return Owned<Struct>(new Struct{});
}

template <class Struct>
constexpr const char* kCapsuleName = std::same_as<Struct, ArrowSchema>  ? "arrow_schema"
                                     : std::same_as<Struct, ArrowArray> ? "arrow_array"
                                                                        : "arrow_array_stream";

template <class Struct>
nb::capsule to_capsule(Owned<Struct> owned) {
  return nb::capsule(owned.release(), kCapsuleName<Struct>,
                     [](void* pointer) noexcept { ReleaseArrow()(static_cast<Struct*>(pointer)); });
}

/// The struct inside a producer's capsule, which still owns it.
template <class Struct>
Struct* from_capsule(const nb::capsule& capsule) {
  auto* inside = static_cast<Struct*>(capsule.data(kCapsuleName<Struct>));
  if (inside->release == nullptr) throw Error(ErrorCode::kInvalidArgument, "the Arrow data has already been consumed");
  return inside;
}

/// The schema of a File or a Scan.
template <class Table>
nb::capsule schema_capsule(const Table& table) {
  Owned<ArrowSchema> schema = make_owned<ArrowSchema>();
  table.export_schema(schema.get());
  return to_capsule(std::move(schema));
}

}  // namespace tailrace::python
