// The choice among the schemes for strings.
#pragma once

#include "compress/cascade.h"

namespace tailrace {

/// Strings in any layout, each stored by itself: plain, by a table of substrings, or with Zstd.
/// If `type` is not nullable, their null rows become empty strings.
StoredNode compress_strings(const Column& strings, const Type& type, Cascade cascade);

}  // namespace tailrace
