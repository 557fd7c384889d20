#pragma once

#include "tailrace/arrow_abi.h"

namespace tailrace::fuzz {

/// Throws std::logic_error unless an array that Tailrace exported is valid Arrow. It shares no code with the library,
/// and reads every byte of every buffer, so that a sanitizer sees one that is too short.
void require_valid_arrow(const ArrowSchema& schema, const ArrowArray& array);

}  // namespace tailrace::fuzz
