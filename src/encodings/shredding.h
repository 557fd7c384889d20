#pragma once

#include "array/array.h"

namespace tailrace {

/// How the fields of shredded objects and the items of shredded arrays are held.
enum class Shredding {
  kWrapped,  ///< As in Parquet: each is a struct of `value`, `typed_value` or both.
  kBare,     ///< As in Vortex: each is its typed column, or a variant where some values have another type.
};

/// The `value` field of variants, with what was shredded into `typed` put back. `residual` is what was left in that
/// field. A row is null where both are.
ArrayPtr unshredded_values(ArrayPtr metadata, ArrayPtr residual, ArrayPtr typed, Shredding shredding);

}  // namespace tailrace
