#pragma once

#include <functional>

#include "array/array.h"

namespace tailrace {

/// Stands for the array that `make` gives, which has this type and size. The first thread to need a row calls it.
ArrayPtr deferred(TypePtr type, uint64_t size, std::function<ArrayPtr()> make);

}  // namespace tailrace
