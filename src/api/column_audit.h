// What `verify` does for each column, in any format.
#pragma once

#include <string>
#include <vector>

#include "array/array.h"
#include "types/statistics.h"

namespace tailrace {

/// Tests one column: that all its rows decode, and that they agree with what its file records about them.
class ColumnAudit {
 public:
  /// What decoding some rows has shown.
  struct Findings {
    /// Of consecutive rows, which lie within one zone or outside all.
    std::vector<Zone> summaries;
    /// The rows that did not decode, and why.
    std::vector<std::pair<RowRange, std::string>> failures;
  };

  /// `zones` are in order and do not overlap. Where has_own_columns(), only the nulls are tested.
  ColumnAudit(const Field& field, Statistics whole, std::vector<Zone> zones = {});

  /// Decodes an array that holds the column's `rows`, a few MiB at a time. Any thread may call it.
  Findings examine(const Array& array, RowRange rows) const;

  /// Takes findings in the order of their rows.
  void add(const Findings& findings);

  /// Tells that some rows will never come, so that the statistics of the whole column cannot be tested.
  void abandon() { complete_ = false; }

  /// One line for each problem, but only so many.
  std::vector<std::string> finish();

 private:
  void examine_part(const Array& array, RowRange part, uint64_t first_row, Findings& findings) const;
  Column decode_part(const Array& array, RowRange part) const;
  void add_summary(const Zone& summary);
  void compare(const Statistics& recorded, const Statistics& found, std::string_view record, RowRange rows);
  void report(RowRange rows, std::string_view message);

  /// The first zone that ends after `row`.
  std::vector<Zone>::const_iterator zone_from(uint64_t row) const;

  Field field_;
  Statistics whole_;
  std::vector<Zone> zones_;

  Zone found_whole_;
  Zone found_in_zone_;
  bool complete_ = true;
  std::vector<std::string> problems_;
  uint64_t unlisted_ = 0;
};

/// Whether the fields of the type are audited as columns of their own.
inline bool has_own_columns(const Type& type) { return type.kind == Kind::kStruct && !type.fields.empty(); }

}  // namespace tailrace
