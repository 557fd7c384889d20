#pragma once

#include <stdexcept>
#include <string>

#include "tailrace/export.h"

namespace tailrace {

enum class ErrorCode {
  kCorrupt = 1,      ///< The input breaks its format.
  kUnsupported,      ///< The input is valid, but needs something that this release lacks.
  kInvalidArgument,  ///< An option, filter or column name is wrong.
  kIo,               ///< The operating system or a stream failed.
  kLimit,            ///< A stated limit was passed, or memory was refused.
  kCancelled,        ///< A stop was requested.
};

/// Every failure that Tailrace detects. The message says where, what was expected and what was found.
/// Exceptions thrown by a host's Source, Sink or Allocator pass through unchanged.
class TAILRACE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace tailrace
