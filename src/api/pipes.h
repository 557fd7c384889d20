// Inputs that can be read only once.
#pragma once

#include <string>

#include "arrow/ipc_input.h"

namespace tailrace {

bool is_pipe_or_device(const std::string& path);

/// While these wait for a silent pipe, they heed the stop token of the current Resources.
ReadSome read_pipe_at(const std::string& path);
ReadSome read_standard_input(const std::string& name);

struct PeekedPipe {
  /// kHeadBytes of its first bytes, or all that there are.
  std::string head;
  /// Gives those again, and then the rest.
  ReadSome whole;
};

PeekedPipe peek(ReadSome read);

}  // namespace tailrace
