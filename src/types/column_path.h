// Finding columns, and the struct fields inside them, by name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "types/type.h"

namespace tailrace {

/// The index of a column in a schema, then that of a field in each struct on the way down.
using ColumnPath = std::vector<uint32_t>;

/// The field at `path`, named with dots, and nullable if any struct above it is.
Field field_at(const Field& schema, const ColumnPath& path);

/// `path`, if it leads to a field of `schema`. Throws kInvalidArgument otherwise.
ColumnPath checked_path(const Field& schema, ColumnPath path);

/// Resolves names in a schema, which must outlive it. A wrong or ambiguous name is kInvalidArgument, and the message
/// names the nearest.
class ColumnFinder {
 public:
  explicit ColumnFinder(const Field& schema) : schema_(schema) {}

  /// `name` may reach into structs with dots, as in "trip.fare". A column with that very name wins.
  ColumnPath find(std::string_view name) const;

  /// For a name whose parts are already apart, so that each may itself hold dots.
  ColumnPath find(std::span<const std::string> parts) const;

 private:
  bool descend(const Type& parent, std::string_view name, ColumnPath& path) const;
  std::optional<uint32_t> index_of(const Type& parent, std::string_view name) const;
  [[noreturn]] void fail_unknown(std::string_view name) const;

  const Field& schema_;
  // Searching costs less than indexing for a few names, and would be quadratic for many.
  mutable unsigned searches_ = 0;
  mutable std::unordered_map<const Type*, std::unordered_multimap<std::string_view, uint32_t>> indexes_;
};

}  // namespace tailrace
