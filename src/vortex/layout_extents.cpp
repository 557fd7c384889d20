#include "vortex/layout_extents.h"

#include "base/damage.h"
#include "vortex/chunks.h"
#include "vortex/kept_segment.h"

namespace tailrace::vortex {
namespace {

class ExtentCollector {
 public:
  ExtentCollector(const File& file, LookupCache* cache, std::vector<Extent>& extents)
      : file_(file), cache_(cache), extents_(extents) {}

  void add_data(const Layout& layout, const Selection& rows, std::span<const uint32_t> path) {
    if (rows.empty()) return;
    switch (layout.kind()) {
      case LayoutKind::kFlat: return add_segment(layout);
      case LayoutKind::kChunked:
        return for_each_chunk(layout, rows.bounds(), [&](const Layout& chunk, RowRange its_rows, uint64_t start) {
          add_data(chunk, rows.within({start + its_rows.begin, start + its_rows.end}).minus(start), path);
        });
      case LayoutKind::kStruct: return add_fields(layout, rows, path);
      case LayoutKind::kDict: add_whole(layout.child(0)); return add_data(layout.child(1), rows, {});
      case LayoutKind::kList: return add_lists(layout, rows.bounds());
      default: return add_data(layout.child(0), rows, path);
    }
  }

  void add_zone_maps(const Layout& layout, RowRange rows, std::span<const uint32_t> path) {
    if (layout.kind() == LayoutKind::kChunked) {
      for_each_chunk(layout, rows,
                     [&](const Layout& chunk, RowRange its_rows, uint64_t) { add_zone_maps(chunk, its_rows, path); });
    } else if (layout.kind() == LayoutKind::kStruct && !path.empty()) {
      add_zone_maps(layout.field(path[0]), rows, path.subspan(1));
    } else if (layout.kind() == LayoutKind::kZoned && path.empty() && layout.child_count() == 2) {
      add_whole(layout.child(1));
    } else if (layout.kind() == LayoutKind::kZoned || layout.kind() == LayoutKind::kIndexed) {
      add_zone_maps(layout.child(0), rows, path);
    }
  }

 private:
  void add_segment(const Layout& flat) {
    if (cache_ == nullptr || !cache_->has(key_of_array(file_, flat)))
      extents_.push_back(file_.extent_to_read(flat.extent()));
  }

  void add_whole(const Layout& layout) { add_data(layout, RowRange{0, layout.rows()}, {}); }

  void add_fields(const Layout& record, const Selection& rows, std::span<const uint32_t> path) {
    if (record.validity()) add_data(*record.validity(), rows, {});
    if (!path.empty()) return add_data(record.field(path[0]), rows, path.subspan(1));
    for (size_t i = 0; i < record.type()->fields.size(); ++i) add_data(record.field(i), rows, {});
  }

  /// Only the offsets tell which elements the rows have, so this takes the lists to be of even length. Elements that
  /// it misses are read when they are needed.
  void add_lists(const Layout& list, RowRange rows) {
    const Layout& elements = list.child(0);
    const auto element_at = [&](uint64_t row) {
      return static_cast<uint64_t>(Uint128{row} * elements.rows() / list.rows());
    };
    add_data(elements, RowRange{element_at(rows.begin), element_at(rows.end)}, {});
    add_data(list.child(1), RowRange{rows.begin, rows.end + 1}, {});
    if (list.validity()) add_data(*list.validity(), rows, {});
  }

  const File& file_;
  LookupCache* cache_;
  std::vector<Extent>& extents_;
};

template <class Collect>
void collect_until_damage(const Collect& collect) {
  try {
    collect();
  } catch (const Error& error) {
    if (!is_damage(error)) throw;
  }
}

}  // namespace

void add_data_extents(const File& file, LookupCache* cache, const Selection& rows, std::span<const uint32_t> path,
                      std::vector<Extent>& extents) {
  collect_until_damage([&] { ExtentCollector(file, cache, extents).add_data(file.root_layout(), rows, path); });
}

void add_zone_map_extents(const File& file, LookupCache* cache, RowRange rows, std::span<const uint32_t> path,
                          std::vector<Extent>& extents) {
  collect_until_damage([&] { ExtentCollector(file, cache, extents).add_zone_maps(file.root_layout(), rows, path); });
}

}  // namespace tailrace::vortex
