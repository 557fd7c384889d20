#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "tailrace/tailrace.h"

namespace tailrace::fuzz {

/// Reads a scan to its end, requires every batch to be valid Arrow, and returns the number of rows.
uint64_t read_all(const Scan& scan);

std::string dump(const Scan& scan, std::string_view format, const Options& options = {});

/// What is done with an input depends on its bytes, so that a finding replays.
uint64_t choice_for(ByteSpan input);

/// Uses an open file in one of many ways, picked by `choice`: layouts, selections, filters, outputs, `verify`.
/// A column that fails does not keep the others from being tried, and its Error is thrown at the end.
void exercise(const File& file, uint64_t choice);

/// Refuses memory beyond a total that no honest input of a fuzzer's size needs.
Context capped_context();

}  // namespace tailrace::fuzz
