// The names of types, as the option `types` takes them.
#pragma once

#include <string_view>

#include "types/type.h"

namespace tailrace {

/// A nullable type without children, spelt as pyarrow prints it, such as "int64", "timestamp[us, tz=UTC]" or
/// "decimal128(10, 2)". Throws kInvalidArgument, naming the nearest, for any other text.
TypePtr parse_type_name(std::string_view name);

}  // namespace tailrace
