// What the children of a layout are for, for those who walk a whole tree of them.
#pragma once

#include <optional>
#include <string>

#include "vortex/layout.h"

namespace tailrace::vortex {

struct ChildRole {
  /// A field's name, a chunk's number, or a word such as "codes".
  std::string name;
  /// Its index in the struct, if it is a field.
  std::optional<size_t> field;
  /// Which of the parent's rows is its first, if it has a row for each of some of them. Otherwise, as with a
  /// dictionary's values, it serves all of them.
  std::optional<uint64_t> first_row;
  bool is_zone_map = false;
};

ChildRole role_of_child(const Layout& parent, size_t index);

}  // namespace tailrace::vortex
