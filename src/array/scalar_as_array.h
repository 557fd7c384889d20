#pragma once

#include "array/array.h"
#include "types/statistics.h"

namespace tailrace {

/// The inverse of scalar_at(): one row that holds `value`, which is a known value of `type`.
ArrayPtr scalar_as_array(const Scalar& value, const TypePtr& type);

}  // namespace tailrace
