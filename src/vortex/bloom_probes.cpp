#include "vortex/bloom_probes.h"

#include "base/damage.h"
#include "vortex/kept_segment.h"

namespace tailrace::vortex {
namespace {

/// Null if the column has no filters. A damaged directory counts as none: a scan is right without it.
const BloomColumn* filters_of(const File& file, const ColumnPath& path) {
  const BloomColumn* found = nullptr;
  unless_damaged([&] {
    for (const BloomColumn& column : file.bloom_columns()) {
      if (column.path == path) found = &column;
    }
  });
  return found;
}

std::span<const BloomGroup> groups_with(const BloomColumn& column, RowRange rows) {
  const auto is_before = [&](const BloomGroup& group) { return group.rows.end <= rows.begin; };
  const auto is_not_after = [&](const BloomGroup& group) { return group.rows.begin < rows.end; };
  const auto first = std::ranges::partition_point(column.groups, is_before);
  return {first, std::partition_point(first, column.groups.end(), is_not_after)};
}

LookupCache::Key key_of_group(const File& file, const BloomGroup& group) {
  return {file.id(), reinterpret_cast<uintptr_t>(&group)};
}

uint64_t bloom_hash_of(const Scalar& value) {
  if (const auto* bytes = std::get_if<std::string>(&value)) return bloom_hash_of_bytes(*bytes);
  if (const auto* number = std::get_if<double>(&value)) return bloom_hash_of_float(*number);
  return bloom_hash_of_integer(std::get<Int256>(value).low());
}

/// Adds those of `rows` whose filters, in the group's segment, may hold any of the hashes.
void probe_group(const BloomColumn& column, const BloomGroup& group, const StoredBytes& segment,
                 std::span<const uint64_t> hashes, RowRange rows, std::vector<RowRange>& found) {
  const uint64_t filters = column.filter_count(group);
  const uint64_t stripe_bytes = filters * sizeof(BloomBlock);  // One block of every filter.
  const uint64_t block_count = segment.size() / stripe_bytes;
  std::vector<bool> may_match(filters);
  for (const uint64_t hash : hashes) {
    const ByteSpan stripe = segment.read(BloomBlock::index_for(hash, block_count) * stripe_bytes, stripe_bytes);
    for (uint64_t filter = 0; filter < filters; ++filter) {
      if (load<BloomBlock>(&stripe[filter * sizeof(BloomBlock)]).may_contain(hash)) may_match[filter] = true;
    }
  }
  for (uint64_t filter = 0; filter < filters; ++filter) {
    const uint64_t begin = group.rows.begin + filter * column.filter_rows;
    const RowRange part = intersect({begin, std::min(begin + column.filter_rows, group.rows.end)}, rows);
    if (may_match[filter] && !part.empty()) found.push_back(part);
  }
}

}  // namespace

std::vector<RowRange> probe_bloom_filters(const File& file, const std::shared_ptr<LookupCache>& cache,
                                          const ColumnPath& column, std::span<const Scalar> values, RowRange rows) {
  const BloomColumn* filters = filters_of(file, column);
  if (filters == nullptr) return {rows};
  std::vector<uint64_t> hashes(values.size());
  std::ranges::transform(values, hashes.begin(), bloom_hash_of);

  std::vector<RowRange> found;
  for (const BloomGroup& group : groups_with(*filters, rows)) {
    const auto probe = [&] {
      if (!cache)
        return probe_group(*filters, group, file.open_segment(group.segment, Reading::kPages), hashes, rows, found);
      const LookupCache::Slot slot(cache, key_of_group(file, group));
      const LookupCache::Visit visit(slot);
      const bool whole = file.footer().segment(group.segment).length <= PagedRegion::kPageBytes;
      const auto& kept = visit.part<StoredBytes>([&] { return open_kept_segment(file, group.segment, whole, visit); });
      probe_group(*filters, group, kept, hashes, rows, found);
    };
    at_place([&] { return format("the Bloom filters in segment {}", group.segment); }, probe);
  }
  return found;
}

void add_bloom_extents(const File& file, LookupCache* cache, const ColumnPath& column, RowRange rows,
                       std::vector<Extent>& extents) {
  const BloomColumn* filters = filters_of(file, column);
  if (filters == nullptr) return;
  const bool would_fetch = file.footer().file.is_remote();
  for (const BloomGroup& group : groups_with(*filters, rows)) {
    const bool is_kept = would_fetch && cache != nullptr && cache->has(key_of_group(file, group));
    extents.push_back(is_kept ? Extent() : file.extent_to_read(file.footer().segment(group.segment)));
  }
}

}  // namespace tailrace::vortex
