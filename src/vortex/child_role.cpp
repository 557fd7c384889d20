#include "vortex/child_role.h"

namespace tailrace::vortex {

ChildRole role_of_child(const Layout& parent, size_t index) {
  switch (parent.kind()) {
    case LayoutKind::kChunked:
      return {.name = std::to_string(index), .first_row = index == 0 ? 0 : parent.chunk_ends()[index - 1]};
    case LayoutKind::kStruct: {
      const std::vector<Field>& fields = parent.type()->fields;
      const size_t first_field = parent.child_count() - fields.size();
      if (index < first_field) return {.name = "validity", .first_row = 0};
      return {.name = fields[index - first_field].name, .field = index - first_field, .first_row = 0};
    }
    case LayoutKind::kDict: return index == 0 ? ChildRole{"values"} : ChildRole{.name = "codes", .first_row = 0};
    case LayoutKind::kList: return {index == 0 ? "elements" : index == 1 ? "offsets" : "validity"};
    default:
      return index == 0 ? ChildRole{.name = "data", .first_row = 0} : ChildRole{.name = "zones", .is_zone_map = true};
  }
}

}  // namespace tailrace::vortex
