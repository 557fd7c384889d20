#include "parquet/read/zones.h"

#include "base/damage.h"
#include "parquet/read/bounds.h"
#include "parquet/read/probes.h"

namespace tailrace::parquet::read {
namespace {

/// The number of the leaf that a column is, if it is one.
std::optional<uint32_t> leaf_at(const File& file, const ColumnPath& column) {
  const Node* node = file.tree().find(column);
  if (node == nullptr || !node->is_leaf() || node->field.type->kind == Kind::kUnsupported) return std::nullopt;
  return node->first_leaf;
}

StatisticsReader statistics_reader(const File& file, uint32_t leaf) {
  return {file.leaves()[leaf], file.footer().column_order(leaf), file.footer().writer()};
}

/// Calls `visit(chunk, the rows of its row group)` for the chunks of a leaf that have any of `rows`.
template <class Visit>
void for_each_chunk(const File& file, uint32_t leaf, RowRange rows, const Visit& visit) {
  file.footer().for_each_group(rows, [&](size_t group, RowRange group_rows) {
    const auto place = [&] { return file.place_of(group, leaf); };
    at_column(file.leaves()[leaf].name,
              [&] { at_place(place, [&] { visit(file.footer().chunk(group, leaf), group_rows); }); });
  });
}

/// As for_each_chunk() for a column, to name bytes. Damage ends it, and is an error for whoever reads those bytes.
template <class Visit>
void for_each_sound_chunk(const File& file, const ColumnPath& column, RowRange rows, const Visit& visit) {
  const std::optional<uint32_t> leaf = leaf_at(file, column);
  if (!leaf) return;
  unless_damaged([&] {
    for_each_chunk(file, *leaf, rows,
                   [&](const ChunkMetadata& chunk, RowRange) { visit(file.leaves()[*leaf], chunk); });
  });
}

bool has_page_index(const ChunkMetadata& chunk) {
  return chunk.column_index.length > 0 && chunk.offset_index.length > 0;
}

std::vector<Zone> group_zones(const File& file, uint32_t leaf, RowRange rows) {
  const StatisticsReader reader = statistics_reader(file, leaf);
  std::vector<Zone> zones;
  for_each_chunk(file, leaf, rows, [&](const ChunkMetadata& chunk, RowRange group_rows) {
    zones.push_back({group_rows, reader.of_chunk(chunk.statistics, group_rows.size())});
  });
  return zones;
}

std::vector<Zone> page_zones(const File& file, const OffsetIndexes& indexes, uint32_t leaf, RowRange rows) {
  const StatisticsReader reader = statistics_reader(file, leaf);
  std::vector<Zone> zones;
  for_each_chunk(file, leaf, rows, [&](const ChunkMetadata& chunk, RowRange group_rows) {
    if (!has_page_index(chunk)) return;
    const std::vector<PageLocation> locations = indexes.of(chunk, group_rows.size());
    if (locations.empty()) return;
    const Buffer index = file.footer().read(chunk.column_index);
    const std::vector<PageStatistics> pages = parse_column_index(index.span(), locations.size());
    for (size_t i = 0; i < pages.size(); ++i) {
      const uint64_t end = i + 1 < pages.size() ? group_rows.begin + locations[i + 1].first_row : group_rows.end;
      const RowRange page_rows{group_rows.begin + locations[i].first_row, end};
      if (!intersect(page_rows, rows).empty()) zones.push_back({page_rows, reader.of_page(pages[i], page_rows.size())});
    }
  });
  return zones;
}

void add_count(std::optional<uint64_t>& total, std::optional<uint64_t> count) {
  total = total && count ? std::optional(*total + *count) : std::nullopt;
}

/// Of two equal bounds, one that occurs makes the whole exact.
void extend_bound(Scalar& bound, bool& is_exact, const Scalar& other, bool other_is_exact, bool other_is_beyond) {
  if (!is_known(bound) || other_is_beyond) {
    bound = other;
    is_exact = other_is_exact;
  } else if (bound == other) {
    is_exact = is_exact || other_is_exact;
  }
}

}  // namespace

std::vector<Zone> FileZones::zones(const ColumnPath& column, RowRange rows, Level level) const {
  const std::optional<uint32_t> leaf = leaf_at(*file_, column);
  if (!leaf) return {};
  return level == Level::kFooter ? group_zones(*file_, *leaf, rows) : page_zones(*file_, *indexes_, *leaf, rows);
}

void FileZones::add_zone_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const {
  for_each_sound_chunk(*file_, column, rows, [&](const Leaf&, const ChunkMetadata& chunk) {
    if (!has_page_index(chunk)) return;
    for (const Extent& index : {chunk.column_index, chunk.offset_index}) {
      if (!file_->footer().holds(index)) extents.push_back(index);
    }
  });
}

std::vector<RowRange> FileZones::may_contain(const ColumnPath& column, std::span<const Scalar> values,
                                             RowRange rows) const {
  const std::optional<uint32_t> number = leaf_at(*file_, column);
  if (!number) return {rows};
  const Leaf& leaf = file_->leaves()[*number];
  const std::vector<std::string> stored = stored_forms(leaf, values);
  std::vector<RowRange> kept;
  for_each_chunk(*file_, *number, rows, [&](const ChunkMetadata& chunk, RowRange group_rows) {
    if (chunk_may_contain(*file_, leaf, chunk, stored)) kept.push_back(intersect(group_rows, rows));
  });
  return kept;
}

void FileZones::add_probe_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const {
  for_each_sound_chunk(*file_, column, rows, [&](const Leaf& leaf, const ChunkMetadata& chunk) {
    const Extent extent = probe_extent(file_->footer(), leaf, chunk);
    // Bytes that came with the footer need no request, but there is still something to ask.
    if (extent.length > 0) extents.push_back(file_->footer().holds(extent) ? Extent{extent.offset, 0} : extent);
  });
}

Statistics whole_statistics(const File& file, const ColumnPath& column) {
  const std::optional<uint32_t> leaf = leaf_at(file, column);
  if (!leaf) return {};
  Statistics whole{.null_count = 0};
  if (file.leaves()[*leaf].type->has_float()) whole.nan_count = 0;
  bool has_bounds = true;
  for (const auto& [rows, part] : group_zones(file, *leaf, kAllRows)) {
    add_count(whole.null_count, part.null_count);
    add_count(whole.nan_count, part.nan_count);
    if (part.null_count.value_or(0) + part.nan_count.value_or(0) == rows.size()) continue;
    has_bounds = has_bounds && is_known(part.min);
    extend_bound(whole.min, whole.min_is_exact, part.min, part.min_is_exact, part.min < whole.min);
    extend_bound(whole.max, whole.max_is_exact, part.max, part.max_is_exact, part.max > whole.max);
  }
  return has_bounds ? whole : Statistics{.null_count = whole.null_count, .nan_count = whole.nan_count};
}

}  // namespace tailrace::parquet::read
