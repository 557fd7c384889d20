// Formatting for messages. It needs only fmt's small header, which keeps builds fast.
#pragma once

#include <fmt/base.h>

#include <string>

namespace tailrace {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string format(fmt::format_string<const Args&...> pattern, const Args&... args) {
  return format_arguments(pattern.str, fmt::make_format_args(args...));
}

}  // namespace tailrace
