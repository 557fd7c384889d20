#include "vortex/longest_string.h"

#include "vortex/segment.h"

namespace tailrace::vortex {
namespace {

constexpr uint64_t kMostDecodedBytes = 256 * kKiB;

/// Finds the segments that hold all the values of a column, unless they are too many or too large to read for a plan.
class FewValues {
 public:
  /// False once they are.
  bool add(const Layout& layout, std::span<const uint32_t> path) {
    switch (layout.kind()) {
      case LayoutKind::kZoned:
      case LayoutKind::kIndexed:
      case LayoutKind::kDict: return add(layout.child(0), path);
      case LayoutKind::kStruct: return !path.empty() && add(layout.field(path.front()), path.subspan(1));
      case LayoutKind::kList: return false;
      case LayoutKind::kFlat: return path.empty() && add_segment(layout);
      case LayoutKind::kChunked: break;
    }
    if (layout.child_count() > kMostSegments) return false;
    for (size_t chunk = 0; chunk < layout.child_count(); ++chunk) {
      if (!add(layout.child(chunk), path)) return false;
    }
    return true;
  }

  const std::vector<const Layout*>& segments() const { return segments_; }

 private:
  static constexpr size_t kMostSegments = 4;
  static constexpr uint64_t kMostValues = 1024;
  static constexpr uint64_t kMostBytes = 16 * kKiB;

  bool add_segment(const Layout& flat) {
    segments_.push_back(&flat);
    values_ = saturating_add(values_, flat.rows());
    return segments_.size() <= kMostSegments && values_ <= kMostValues && flat.extent().length <= kMostBytes;
  }

  std::vector<const Layout*> segments_;
  uint64_t values_ = 0;
};

}  // namespace

std::optional<uint64_t> longest_string(const std::shared_ptr<const File>& file, const ColumnPath& column) {
  if (field_at(file->schema(), column).type->shape() != Shape::kBytes) return std::nullopt;
  FewValues values;
  if (!values.add(file->root_layout(), file->path_in_root(column))) return std::nullopt;
  uint64_t longest = 0;
  for (const Layout* flat : values.segments()) {
    if (flat->rows() == 0) continue;
    const auto segment = std::make_shared<const SegmentArray>(file, *flat);
    if (segment->variable_bytes(segment->all_rows(), Measure::kAtMost) > kMostDecodedBytes) return std::nullopt;
    const Column strings = decode(*segment, segment->all_rows(), working_form({.type = segment->type()}));
    for (uint64_t row = 0; row < strings.size; ++row) {
      if (strings.is_valid(row)) longest = std::max<uint64_t>(longest, strings.string_at(row).size());
    }
  }
  return longest;
}

}  // namespace tailrace::vortex
