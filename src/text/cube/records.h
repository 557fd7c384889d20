// Cube reads requests and envelopes into fixed records, and writes those. These functions do the same: known keys are
// checked and put in Cube's order, and unknown and null ones are dropped.
// A wrong one is kInvalidArgument, with its path.
#pragma once

#include "text/json.h"

namespace tailrace::text {

Json as_request(Json json);
Json as_query(Json json);

/// A result's fields other than `data`.
Json as_envelope(Json json);

/// `queryType`, `results` and `slowQuery`, any of which may be absent.
Json as_multi_envelope(Json json);

}  // namespace tailrace::text
