#include "vortex/layout_reader.h"

#include "array/plain.h"
#include "vortex/chunks.h"
#include "vortex/kept_segment.h"
#include "vortex/zone_map.h"

namespace tailrace::vortex {
namespace {

/// Some rows of an array, under the numbers that they have in the whole of it. The rows before them are not there.
class ShiftedArray final : public WrapperArray {
 public:
  ShiftedArray(ArrayPtr part, RowRange rows)
      : WrapperArray("vortex.list", part->type(), rows.end), part_(std::move(part)), first_(rows.begin) {}

  uint64_t chunk_end(uint64_t row) const override {
    return row < first_ ? first_ : first_ + part_->chunk_end(row - first_);
  }

 private:
  const Array& target(uint64_t) const override { return *part_; }

  Selection target_rows(const Selection& rows) const override {
    if (!rows.empty() && rows[0] < first_) reject("the offsets do not ascend");
    return rows.minus(first_);
  }

  ArrayPtr part_;
  uint64_t first_;
};

TypePtr type_at(TypePtr type, std::span<const uint32_t> path) {
  bool nullable = type->nullable;
  for (const uint32_t index : path) {
    type = type->fields[index].type;
    nullable |= type->nullable;
  }
  return with_nullable(type, nullable);
}

/// Old releases counted a field's nulls without those of its struct, so only a full count of nulls and an empty one of
/// NaNs still hold.
void discount_for_parent_nulls(Zone& zone) {
  if (zone.statistics.null_count != zone.rows.size()) zone.statistics.null_count.reset();
  if (zone.statistics.nan_count != 0) zone.statistics.nan_count.reset();
  zone.statistics.min_is_exact = zone.statistics.max_is_exact = false;  // They may lie under the struct's nulls.
}

}  // namespace

struct LayoutReader::SharedDictionary {
  std::shared_ptr<const DictionaryValues> values;
  Parts parts;
};

ArrayPtr LayoutReader::array(const Layout& layout, RowRange rows, std::span<const uint32_t> path, Parts& parts) const {
  if (rows.empty()) return null_array(type_at(layout.type(), path), 0);
  switch (layout.kind()) {
    case LayoutKind::kFlat: return select(project(segment(layout, parts), path), rows);
    case LayoutKind::kChunked: return chunks(layout, rows, path, parts);
    case LayoutKind::kStruct: return fields(layout, rows, path, parts);
    case LayoutKind::kDict: return project(dictionary(layout, rows, parts), path);
    case LayoutKind::kList: return lists(layout, rows, parts);
    default: return array(layout.child(0), rows, path, parts);
  }
}

ArrayPtr LayoutReader::segment(const Layout& flat, Parts& parts) const {
  const std::lock_guard lock(mutex_);
  if (shared_.size() >= sweep_at_) {
    std::erase_if(shared_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * shared_.size() + 256;
  }
  std::weak_ptr<const void>& entry = shared_[&flat];
  auto found = std::static_pointer_cast<const SegmentArray>(entry.lock());
  if (!found) {
    entry = found = std::make_shared<SegmentArray>(file_, flat);
    parts.new_bytes += flat.extent().length;
  }
  parts.segments.push_back(found);
  return cache_ ? kept_array(found, cache_) : found;
}

ArrayPtr LayoutReader::chunks(const Layout& chunked, RowRange rows, std::span<const uint32_t> path,
                              Parts& parts) const {
  std::vector<ArrayPtr> arrays;
  for_each_chunk(chunked, rows, [&](const Layout& chunk, RowRange its_rows, uint64_t) {
    arrays.push_back(array(chunk, its_rows, path, parts));
  });
  return arrays.size() == 1 ? arrays[0] : concatenate(type_at(chunked.type(), path), std::move(arrays));
}

ArrayPtr LayoutReader::fields(const Layout& record, RowRange rows, std::span<const uint32_t> path, Parts& parts) const {
  ArrayPtr validity = record.validity() ? array(*record.validity(), rows, {}, parts) : nullptr;
  if (!path.empty()) {
    ArrayPtr field = array(record.field(path[0]), rows, path.subspan(1), parts);
    return validity ? mask(std::move(field), std::move(validity)) : field;
  }
  std::vector<ArrayPtr> arrays(record.type()->fields.size());
  for (size_t i = 0; i < arrays.size(); ++i) arrays[i] = array(record.field(i), rows, {}, parts);
  return struct_array(record.type(), rows.size(), std::move(arrays), std::move(validity));
}

ArrayPtr LayoutReader::dictionary(const Layout& dict, RowRange rows, Parts& parts) const {
  std::unique_lock lock(mutex_);
  auto found = std::static_pointer_cast<const SharedDictionary>(shared_[&dict].lock());
  if (!found) {
    const auto made = std::make_shared<SharedDictionary>();
    const Layout& values = dict.child(0);
    made->values = dictionary_values(array(values, {0, values.rows()}, {}, made->parts), dict.declares_dictionary());
    shared_[&dict] = found = made;
    parts.new_bytes += made->parts.new_bytes;
  }
  lock.unlock();
  parts.dictionaries.push_back(found);
  // The array holds the whole entry, so that it can be found for as long as any split needs it.
  ArrayPtr coded = dictionary_array(dict.type(), array(dict.child(1), rows, {}, parts), {found, found->values.get()});
  coded->name_after("vortex.dict");
  return coded;
}

ArrayPtr LayoutReader::lists(const Layout& list, RowRange rows, Parts& parts) const {
  const Layout& elements = list.child(0);
  ArrayPtr offsets = array(list.child(1), {rows.begin, rows.end + 1}, {}, parts);
  const RowRange span{index_at(*offsets, 0), index_at(*offsets, rows.size())};
  if (span.begin > span.end || span.end > elements.rows()) {
    fail_corrupt("the layout {}: rows {} to {} have the offsets {} to {}, but there are {} elements", list.id(),
                 rows.begin, rows.end, span.begin, span.end, elements.rows());
  }
  ArrayPtr shifted = std::make_shared<ShiftedArray>(array(elements, span, {}, parts), span);
  ArrayPtr validity = list.validity() ? array(*list.validity(), rows, {}, parts) : nullptr;
  ArrayPtr result = list_array(list.type(), std::move(offsets), std::move(shifted), std::move(validity));
  result->name_after("vortex.list");
  return result;
}

std::vector<Zone> LayoutReader::zones(const Layout& layout, RowRange rows, std::span<const uint32_t> path) const {
  std::vector<Zone> found;
  if (layout.kind() == LayoutKind::kChunked) {
    for_each_chunk(layout, rows, [&](const Layout& chunk, RowRange its_rows, uint64_t start) {
      for (Zone& zone : zones(chunk, its_rows, path)) {
        found.push_back({{zone.rows.begin + start, zone.rows.end + start}, std::move(zone.statistics)});
      }
    });
  } else if (layout.kind() == LayoutKind::kStruct && !path.empty()) {
    found = zones(layout.field(path[0]), rows, path.subspan(1));
    if (layout.type()->nullable) std::ranges::for_each(found, discount_for_parent_nulls);
  } else if (layout.kind() == LayoutKind::kZoned && path.empty() && layout.child_count() == 2) {
    found = own_zones(layout, rows);
  } else if (layout.kind() == LayoutKind::kZoned || layout.kind() == LayoutKind::kIndexed) {
    found = zones(layout.child(0), rows, path);
  }
  return found;
}

std::vector<Zone> LayoutReader::own_zones(const Layout& zoned, RowRange rows) const {
  const ZoneTable table = ZoneTable::describe(zoned).value();
  // Zones of a few rows cost more to test than the rows do, and a small file could claim billions.
  constexpr uint64_t kMostZones = 262'144;
  if (rows.size() / table.zone_rows() > kMostZones) return {};
  try {
    std::unique_lock lock(mutex_);
    ArrayPtr& entry = zone_tables_[&zoned];
    Parts parts;
    if (!entry) entry = array(zoned.child(1), {0, zoned.child(1).rows()}, {}, parts);
    const ArrayPtr stored = entry;
    lock.unlock();
    return table.read(stored, rows);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnsupported) rethrow_at(error, "the zone map");
    return {};
  }
}

}  // namespace tailrace::vortex
