#pragma once

#include "array/array.h"
#include "kernels/gather.h"

namespace tailrace {

/// Array::validity() for an array whose nulls are in a boolean child, which is null if every row is valid.
inline Bitmap read_validity(const ArrayPtr& validity, const Selection& rows) {
  return validity ? read_bits(*validity, rows) : Bitmap();
}

/// Sets to zero the values of the rows that are null. `valid` may be without bytes.
inline void clear_null_rows(BitView valid, uint32_t* values) {
  if (valid) kernels::clear_unless(valid, values);
}

/// The part of a validity, which may be without bytes, for a block of rows.
inline BitView validity_slice(BitView valid, uint64_t position, uint64_t count) {
  return valid ? valid.slice(position, count) : valid;
}

}  // namespace tailrace
