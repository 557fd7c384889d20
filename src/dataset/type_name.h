// The names of types, as the option `types` takes them.
#pragma once

#include <string_view>

#include "types/type.h"

namespace tailrace {

/// A type as pyarrow prints it, such as "int64", "timestamp[us, tz=UTC]" or "list<item: struct<a: double>>". It is
/// nullable at every level but a map's keys. Throws kInvalidArgument, naming the nearest, for any other text.
TypePtr parse_type_name(std::string_view name);

}  // namespace tailrace
