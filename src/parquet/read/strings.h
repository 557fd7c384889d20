#pragma once

#include "parquet/read/values.h"

namespace tailrace::parquet::read {

/// page_values() for byte arrays as text or binary, of which there is at least one.
ArrayPtr page_strings(const TypePtr& type, Encoding encoding, const Buffer& bytes, const Slots& slots);

}  // namespace tailrace::parquet::read
