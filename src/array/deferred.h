#pragma once

#include <functional>

#include "array/array.h"

namespace tailrace {

/// Stands for the array that `make` returns, which has this type and size, and is one chunk. It is made when a value is
/// first needed, by the thread that needs it, so that reading or inflating its buffers happens in parallel, or never.
ArrayPtr deferred_array(TypePtr type, uint64_t size, std::function<ArrayPtr()> make);

}  // namespace tailrace
