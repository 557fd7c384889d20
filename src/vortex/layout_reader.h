#pragma once

#include <mutex>
#include <unordered_map>

#include "array/operators.h"
#include "types/statistics.h"
#include "vortex/segment.h"

namespace tailrace::vortex {

/// Turns rows of layouts into lazy arrays. Thread-safe.
/// A segment or a dictionary is shared for as long as anything holds it, so that it is read and parsed once.
class LayoutReader {
 public:
  /// What some arrays are made of. Holding it lets the next ones share it.
  struct Parts {
    std::vector<std::shared_ptr<const SegmentArray>> segments;
    std::vector<std::shared_ptr<const void>> dictionaries;
    uint64_t new_bytes = 0;  ///< Of the segments that nothing held before.
  };

  /// With a cache, segments are also kept there for later readers.
  explicit LayoutReader(std::shared_ptr<const File> file, std::shared_ptr<LookupCache> cache = nullptr)
      : file_(std::move(file)), cache_(std::move(cache)) {}

  /// The array of `rows`, or of the field at `path` within them. Reads only the offsets of list layouts.
  ArrayPtr array(const Layout& layout, RowRange rows, std::span<const uint32_t> path, Parts& parts) const;

  /// What zone maps say of the field at `path`, for zones that overlap `rows`.
  std::vector<Zone> zones(const Layout& layout, RowRange rows, std::span<const uint32_t> path) const;

 private:
  struct SharedDictionary;

  ArrayPtr segment(const Layout& flat, Parts& parts) const;
  ArrayPtr chunks(const Layout& chunked, RowRange rows, std::span<const uint32_t> path, Parts& parts) const;
  ArrayPtr fields(const Layout& record, RowRange rows, std::span<const uint32_t> path, Parts& parts) const;
  ArrayPtr dictionary(const Layout& dict, RowRange rows, Parts& parts) const;
  ArrayPtr lists(const Layout& list, RowRange rows, Parts& parts) const;
  std::vector<Zone> own_zones(const Layout& zoned, RowRange rows) const;

  std::shared_ptr<const File> file_;
  std::shared_ptr<LookupCache> cache_;
  mutable std::recursive_mutex mutex_;
  mutable std::unordered_map<const Layout*, std::weak_ptr<const void>> shared_;
  mutable size_t sweep_at_ = 0;
  mutable std::unordered_map<const Layout*, ArrayPtr> zone_tables_;
};

}  // namespace tailrace::vortex
