// Arrow's PyCapsule interface.
#pragma once

#include <concepts>

#include "arrow/c_handle.h"
#include "python/interpreter.h"

namespace tailrace::python {

template <class Struct>
constexpr const char* kCapsuleName = std::same_as<Struct, ArrowSchema>  ? "arrow_schema"
                                     : std::same_as<Struct, ArrowArray> ? "arrow_array"
                                                                        : "arrow_array_stream";

/// The capsule releases the struct, unless a consumer has moved it out.
template <class Struct>
nb::capsule to_capsule(CHandle<Struct> handle) {
  auto owned = std::make_unique<Struct>();
  handle.move_to(owned.get());
  return nb::capsule(owned.release(), kCapsuleName<Struct>, [](void* pointer) noexcept {
    const std::unique_ptr<Struct> owner(static_cast<Struct*>(pointer));
    if (owner->release != nullptr) owner->release(owner.get());
  });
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
  CHandle<ArrowSchema> schema;
  table.export_schema(schema.get());
  return to_capsule(std::move(schema));
}

}  // namespace tailrace::python
