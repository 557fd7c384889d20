// A schema as the file's DType.
#pragma once

#include <flatbuffers/flatbuffer_builder.h>

#include "types/type.h"

namespace tailrace::vortex {

/// Builds and finishes the DType FlatBuffer for a schema from stored_schema().
void build_dtype(flatbuffers::FlatBufferBuilder& builder, const Field& schema);

}  // namespace tailrace::vortex
