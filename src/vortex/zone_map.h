#pragma once

#include <optional>
#include <vector>

#include "array/array.h"
#include "types/statistics.h"

namespace tailrace::vortex {

class Layout;

/// The table of a zoned layout: a row of statistics for each zone of its data. Its type is not stored, but follows from
/// the layout's metadata and the data's type.
class ZoneTable {
 public:
  /// Nothing if the metadata is not understood, or says that there are no zones. That only rules out pruning.
  static std::optional<ZoneTable> describe(const Layout& zoned);

  uint64_t zone_rows() const { return zone_rows_; }
  TypePtr type() const { return struct_type(fields_); }

  /// The zones that overlap `rows` of the layout, from the array of the whole table.
  std::vector<Zone> read(const ArrayPtr& table, RowRange rows) const;

 private:
  /// The path to each statistic within a row of the table; empty if it has none.
  struct Paths {
    std::vector<uint32_t> min, max, min_is_cut, max_is_cut, null_count, nan_count;
  };

  bool describe_stats(ByteSpan metadata);
  bool describe_zoned(ByteSpan metadata);
  bool add_aggregate(std::string_view id);
  uint32_t add(TypePtr type);

  TypePtr bound_type_;
  uint64_t data_rows_ = 0;
  uint64_t zone_rows_ = 0;
  std::vector<Field> fields_;
  Paths paths_;
  bool min_is_exact_ = false;  // In every zone, unless a flag says that it was cut.
  bool max_is_exact_ = false;
};

}  // namespace tailrace::vortex
