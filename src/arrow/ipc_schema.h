// Schemas in Arrow IPC's encoding, which Parquet and Vortex files also carry.
#pragma once

#include <string>

#include "base/bytes.h"
#include "types/type.h"

namespace tailrace {

/// One framed Schema message, with each field in the form that export_schema() gives it.
std::string serialize_ipc_schema(const Field& schema);

/// Reads one Schema message, in either framing, from untrusted bytes of any alignment.
Field parse_ipc_schema(ByteSpan message);

}  // namespace tailrace
