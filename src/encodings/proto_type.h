#pragma once

#include "base/bytes.h"
#include "types/type.h"

namespace tailrace {

/// Reads a type from the protobuf message by which the metadata of variants names one.
TypePtr parse_proto_type(ByteSpan message);

}  // namespace tailrace
