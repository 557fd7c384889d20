// How the packages for Python and Node spell an error's code.
#pragma once

#include "tailrace/error.h"

namespace tailrace {

constexpr const char* code_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::kCorrupt: return "corrupt";
    case ErrorCode::kUnsupported: return "unsupported";
    case ErrorCode::kInvalidArgument: return "invalid_argument";
    case ErrorCode::kLimit: return "limit";
    case ErrorCode::kCancelled: return "cancelled";
    case ErrorCode::kIo: break;
  }
  return "io";
}

}  // namespace tailrace
