// Throwing Error, and adding the place to one that is passing by.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/format.h"
#include "tailrace/error.h"

namespace tailrace {

[[noreturn, gnu::cold]] void throw_error(ErrorCode code, fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<const Args&...> pattern, const Args&... args) {
  throw_error(code, pattern.str, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void fail_corrupt(fmt::format_string<const Args&...> pattern, const Args&... args) {
  throw_error(ErrorCode::kCorrupt, pattern.str, fmt::make_format_args(args...));
}

/// Throws kIo with the text for errno, as in "cannot open a.vortex: No such file or directory".
[[noreturn]] void fail_system(std::string_view action, std::string_view path);

/// Rethrows the Error being handled with "`place`: " in front. A stop, or a host's subclass, is rethrown as it is.
[[noreturn]] void rethrow_at(const Error& error, std::string_view place);

/// Runs `action`. If it throws an Error, `place()` gives the text to put in front of the message.
template <class Place, class Action>
decltype(auto) at_place(const Place& place, Action&& action) {
  try {
    return action();
  } catch (const Error& error) {
    rethrow_at(error, place());
  }
}

/// As at_place(), where the place is a column. An error that already starts with that column is left as it is.
template <class Action>
decltype(auto) at_column(std::string_view name, Action&& action) {
  try {
    return action();
  } catch (const Error& error) {
    const std::string place = format("column \"{}\"", name);
    if (std::string_view(error.what()).starts_with(place)) throw;
    rethrow_at(error, place);
  }
}

/// "; did you mean "x"?" for the name nearest to `wrong`, or nothing if none is near.
std::string suggest_nearest(std::string_view wrong, std::span<const std::string> names);

}  // namespace tailrace
