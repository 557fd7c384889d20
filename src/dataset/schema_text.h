// A schema as text, for options and metadata: its Arrow IPC message in base64, as in Parquet's `ARROW:schema`.
#pragma once

#include <string>
#include <string_view>

#include "types/type.h"

namespace tailrace {

std::string encode_schema(const Field& schema);

/// Throws kCorrupt.
Field decode_schema(std::string_view text);

}  // namespace tailrace
