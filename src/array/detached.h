#pragma once

#include "array/array.h"

namespace tailrace {

/// The same values, decoded now, so that they no longer hold what `array` was made of. Buffers that already have the
/// plain form are still borrowed. Text is not validated: that is for whoever reads it as text.
ArrayPtr detached(const Array& array, const Field& field);

}  // namespace tailrace
