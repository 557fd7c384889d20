// Keys in a field's metadata, for what Parquet says about a column and Arrow's types cannot.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "types/type.h"

namespace tailrace {

constexpr std::string_view kFieldIdKey = "PARQUET:field_id";

/// ENUM, BSON, TIME_UTC, GEOMETRY or GEOGRAPHY, or the id of a logical type that is newer than this library.
constexpr std::string_view kLogicalTypeKey = "PARQUET:logical_type";

/// Of a geometry or a geography: its coordinate reference system, and the id of the algorithm for its edges.
constexpr std::string_view kCrsKey = "PARQUET:crs";
constexpr std::string_view kEdgesKey = "PARQUET:edges";

/// Has the value INT96 on such timestamps when they are read as microseconds, for the sake of years that nanoseconds
/// cannot reach. A table of many files then keeps that unit.
constexpr std::string_view kPhysicalTypeKey = "PARQUET:physical_type";

inline std::optional<std::string_view> find_value(const Metadata& metadata, std::string_view key) {
  const auto found = std::ranges::find_if(metadata, [&](const auto& entry) { return entry.first == key; });
  if (found == metadata.end()) return std::nullopt;
  return found->second;
}

}  // namespace tailrace
