// DuckDB's values as the library's, and back. Both are for the types of comparable columns.
#pragma once

#include "host.h"

namespace tailrace::duck {

Literal to_literal(const Value& value);

/// Nothing if the literal is null, or if `type` cannot hold it.
std::optional<Value> to_value(const Literal& literal, const LogicalType& type);

}  // namespace tailrace::duck
