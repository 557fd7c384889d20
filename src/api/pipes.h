// Looking at the start of an input that can be read only once.
#pragma once

#include <string>

#include "storage/pipes.h"

namespace tailrace {

struct PeekedPipe {
  /// kHeadBytes of its first bytes, or all that there are.
  std::string head;
  /// Gives those again, and then the rest.
  ReadSome whole;
};

PeekedPipe peek(ReadSome read);

}  // namespace tailrace
