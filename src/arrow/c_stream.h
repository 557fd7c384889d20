// Arrow's C Stream interface, as the input of a scan and as its result.
#pragma once

#include "arrow/scan_reader.h"
#include "scan/input.h"
#include "tailrace/arrow_abi.h"

namespace tailrace {

/// An input that can be read once. Moves `stream`, also if it throws, and asks it only for its schema now.
InputPtr stream_input(ArrowArrayStream* stream);

/// Hands the reader to a consumer. Failures become errno values and get_last_error()'s text.
void export_stream(ArrowReader reader, ArrowArrayStream* out);

}  // namespace tailrace
