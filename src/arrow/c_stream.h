// Arrow's C Stream interface, as the input of a scan.
#pragma once

#include "scan/input.h"
#include "tailrace/arrow_abi.h"

namespace tailrace {

/// An input that can be read once. Moves `stream`, also if it throws, and asks it only for its schema now.
InputPtr stream_input(ArrowArrayStream* stream);

}  // namespace tailrace
