// The statistics of one column: by zone, for its zone map, and as a whole, for the file's end.
#pragma once

#include <vector>

#include "types/statistics.h"
#include "vortex/edition.h"
#include "vortex/write/container.h"

namespace tailrace::vortex {

constexpr uint64_t kZoneRows = 8192;

/// Calls `visit(RowRange)` for each part of `rows` that lies in one zone.
template <class Visit>
void for_each_zone_part(RowRange rows, Visit&& visit) {
  for (uint64_t begin = rows.begin; begin < rows.end;) {
    const uint64_t end = std::min(rows.end, round_up(begin + 1, kZoneRows));
    visit(RowRange{begin, end});
    begin = end;
  }
}

/// One of the stored forms of a zone map.
struct ZoneMapFormat;

class ZoneMapWriter {
 public:
  /// `field` is in compression_form(), and must outlive the writer. The table of zones is written in pieces of
  /// `most_held` zones, so that memory does not grow with the file.
  ZoneMapWriter(const Field& field, Edition edition, size_t most_held);

  /// Takes the summary of the next rows, which lie within one zone.
  void add(const Zone& part, ContainerWriter& file);

  /// Puts the zone map over the column's layout, unless there is only one zone.
  LayoutNode finish(LayoutNode data, ContainerWriter& file);

 private:
  void write_table(ContainerWriter& file);

  const Field& field_;
  const ZoneMapFormat* format_;
  size_t most_held_;
  std::vector<Statistics> held_;
  std::vector<LayoutNode> tables_;
};

/// The entry in the file's statistics for a column of `field`, whose rows `total` summarises.
StoredStatistics stored_statistics(const Statistics& total, const Field& field);

}  // namespace tailrace::vortex
