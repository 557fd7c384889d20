#pragma once

#include <span>
#include <vector>

#include "base/extent.h"
#include "types/column_path.h"
#include "types/statistics.h"

namespace tailrace {

/// What a file records about ranges of its rows. Thread-safe. By default, it knows nothing.
///
/// The scan asks in the order of cost, each time only about the rows that are still in doubt: first the zones of the
/// footer, then those that must be read, and last for particular values.
class ZoneIndex {
 public:
  enum class Level : uint8_t {
    kFooter,  ///< Known since the file was opened: of the whole file, or of Parquet's row groups.
    kIndex,   ///< Read on demand: Vortex's zone maps, or Parquet's page index.
  };

  virtual ~ZoneIndex() = default;

  /// Zones of `column` that overlap `rows`, in order. Of rows that none covers, nothing is known.
  virtual std::vector<Zone> zones(const ColumnPath& /*column*/, RowRange /*rows*/, Level) const { return {}; }

  /// Adds the bytes that zones() would read at Level::kIndex, so that they can be fetched together and ahead.
  virtual void add_zone_extents(const ColumnPath& /*column*/, RowRange /*rows*/, std::vector<Extent>&) const {}

  /// The parts of `rows`, in order, where `column` may hold any of `values`, by Bloom filters or dictionaries.
  /// None of the values is null or NaN, and a floating-point zero stands for both zeros.
  virtual std::vector<RowRange> may_contain(const ColumnPath& /*column*/, std::span<const Scalar> /*values*/,
                                            RowRange rows) const {
    return {rows};
  }

  /// Adds the bytes that may_contain() would read.
  virtual void add_probe_extents(const ColumnPath& /*column*/, RowRange /*rows*/, std::vector<Extent>&) const {}
};

}  // namespace tailrace
