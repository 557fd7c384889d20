// The only file of the library that compiles fmt's formatters. Its header-only mode spares shipping another library.
#define FMT_HEADER_ONLY

#include "base/format.h"

#include <fmt/format.h>

namespace tailrace {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace tailrace
