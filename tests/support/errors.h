#pragma once

#include <optional>
#include <string>

#include "tailrace/error.h"

namespace tailrace::testing {

/// The code of the Error that `action` throws, if it throws one.
template <class Action>
std::optional<ErrorCode> error_of(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

/// The message of the Error that `action` throws, or "no error".
template <class Action>
std::string message_of(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace tailrace::testing
