// Formatting for messages. It needs only fmt's small header, which keeps builds fast.
#pragma once

#include <fmt/base.h>

#include <string>

namespace tailrace {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

namespace formatting {

struct Formatter {
  template <class... Args>
  std::string operator()(fmt::format_string<const Args&...> pattern, const Args&... args) const {
    return format_arguments(pattern.str, fmt::make_format_args(args...));
  }
};

/// Called like a function. Were it one, an argument such as a std::string would make std::format a rival overload,
/// wherever the standard library has that.
inline constexpr Formatter format;

}  // namespace formatting

using namespace formatting;  // This way, g++ does not warn that a parameter called `format` shadows it.

}  // namespace tailrace
