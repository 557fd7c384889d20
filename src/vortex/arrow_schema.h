// A Vortex dtype says less than an Arrow schema, so Tailrace keeps the schema in user metadata as well.
// docs/writing-vortex.md fixes its form.
#pragma once

#include <string>
#include <string_view>

#include "base/bytes.h"
#include "types/type.h"
#include "vortex/edition.h"

namespace tailrace::vortex {

constexpr std::string_view kArrowSchemaKey = "tailrace.arrow_schema.v1";

/// `schema` with the types that an edition stores it as; forms and metadata stay. What is left of fixed-size binaries
/// are the UUIDs. Throws kUnsupported, naming the column, for a type that cannot be stored.
Field stored_schema(const Field& schema, Edition edition);

/// The value of kArrowSchemaKey. It is empty if the dtype of `stored` says all that `schema` does.
std::string serialize_arrow_schema(const Field& schema, const Field& stored);

/// The schema that was written, given that of the file's dtype. If another tool has since changed the columns but kept
/// the metadata, the dtype's stands.
Field restore_arrow_schema(const Field& from_dtype, ByteSpan value);

}  // namespace tailrace::vortex
