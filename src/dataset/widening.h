// The one type that holds the values of two.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "types/type.h"

namespace tailrace {

/// As opposed to a time that is stored as one.
inline bool is_plain_integer(const Type& type) { return type.kind == Kind::kNumber && type.has_integer(); }
inline bool is_temporal(const Type& type) { return type.has_number() && type.kind != Kind::kNumber; }
inline bool is_date_or_timestamp(const Type& type) { return type.kind == Kind::kDate || type.kind == Kind::kTimestamp; }

/// For each of `fields`, the position of the one of the same name among `others`. Names that repeat match in order.
std::vector<std::optional<uint32_t>> match_by_name(std::span<const Field> fields, std::span<const Field> others);

/// A field like `a` to which cast() takes the values of both unchanged; nothing if there is none.
///
/// Two widenings hold nearly all values, and cast() refuses the rest: 64-bit integers as doubles, and a finer unit.
std::optional<Field> widen(const Field& a, const Field& b);

/// Whether the types are the same, but for whether they themselves are nullable.
bool same_values(const TypePtr& a, const TypePtr& b);

}  // namespace tailrace
