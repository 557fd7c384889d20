// Arrow's dictionaries do not have their entries in their type, so a column's metadata records those of its ENUMs.
#pragma once

#include "host.h"

namespace tailrace::duck {

/// The value is a list, in DuckDB's spelling, with an item for each VARCHAR or ENUM within the column's type, innermost
/// first: null for a VARCHAR, and the list of its entries for an ENUM.
constexpr const char* kEnumsKey = "tailrace.duckdb.enums.v1";

/// Nothing if the type has no ENUM.
std::optional<std::string> record_enums(const LogicalType& type);

/// The type that `record` was made of, given the same with VARCHAR for ENUM. `type` itself if the two do not fit.
LogicalType restore_enums(const LogicalType& type, const std::string& record);

}  // namespace tailrace::duck
