// Vortex's scalars: protobuf messages with one field, whose type comes from their context.
#pragma once

#include "base/int256.h"
#include "encodings/node.h"

namespace tailrace {

/// An array of one row.
ArrayPtr parse_scalar(ByteSpan message, const TypePtr& type);

/// The scalar in the node's first buffer, in each of the node's rows.
ArrayPtr parse_repeated_scalar(const Node& node);

/// The value of a scalar that holds a signed or an unsigned integer.
Int128 parse_integer_scalar(ByteSpan message);

/// Whether an integer type has the value.
bool holds(NumberType type, const Int256& value);

}  // namespace tailrace
