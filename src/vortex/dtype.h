#pragma once

#include "base/buffer.h"
#include "types/type.h"

namespace tailrace::vortex {

/// Reads a DType FlatBuffer. The field is nameless; its metadata names an Arrow extension, if the type is one.
Field parse_dtype(Buffer bytes);

}  // namespace tailrace::vortex
