#include "array/column.h"

#include <atomic>

namespace tailrace {

std::string_view Column::string_at(uint64_t row) const {
  return visit_strings(*this, [&](const auto& strings) { return strings[row]; });
}

uint64_t next_unique_id() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace tailrace
