// The target for array encodings, which spares a fuzzer the file around them.
//
// An input is a protobuf message: 1 an Arrow IPC schema of one column; 2 the rows; 3 a node. A node has 1 its id,
// 2 its metadata, 3 buffers and 4 children.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace tailrace::fuzz {

/// One for every encoding.
std::vector<std::string> array_seeds();

void parse_stored_array(ByteSpan input);

}  // namespace tailrace::fuzz
