// Arrays over uncompressed buffers. They serve Vortex's plain encodings and borrowed Arrow alike.
//
// Nothing is trusted: these functions check sizes and throw kCorrupt, and contents (offsets, views, UTF-8, a decimal's
// digits) are checked as they are decoded. A misaligned buffer is copied. `validity` is a non-nullable boolean array of
// the same size, or null if every row is valid. Offsets and sizes are integer arrays of any type and encoding.
#pragma once

#include <vector>

#include "array/array.h"
#include "array/stored_bytes.h"

namespace tailrace {

/// Of any type, with every row null.
ArrayPtr null_array(TypePtr type, uint64_t size);

ArrayPtr bool_array(TypePtr type, uint64_t size, StoredBytes bits, uint64_t first_bit, ArrayPtr validity = nullptr);

/// For Shape::kFixed. A decimal's `width` may be any from 1 to 32 bytes, whatever its precision.
ArrayPtr fixed_array(TypePtr type, uint64_t size, const StoredBytes& values, unsigned width,
                     ArrayPtr validity = nullptr);

/// Strings cut from `bytes` by one more offset than there are rows.
ArrayPtr offset_strings_array(TypePtr type, ArrayPtr offsets, StoredBytes bytes, ArrayPtr validity = nullptr);

ArrayPtr view_strings_array(TypePtr type, uint64_t size, const StoredBytes& views, std::vector<StoredBytes> data,
                            ArrayPtr validity = nullptr);

/// For Shape::kList, with one more offset than there are rows.
ArrayPtr list_array(TypePtr type, ArrayPtr offsets, ArrayPtr elements, ArrayPtr validity = nullptr);

/// For Shape::kList, with ranges that may overlap and come in any order.
ArrayPtr list_view_array(TypePtr type, ArrayPtr offsets, ArrayPtr sizes, ArrayPtr elements,
                         ArrayPtr validity = nullptr);

/// For Shape::kFixedList.
ArrayPtr fixed_list_array(TypePtr type, uint64_t size, ArrayPtr elements, ArrayPtr validity = nullptr);

/// For Shape::kStruct.
ArrayPtr struct_array(TypePtr type, uint64_t size, std::vector<ArrayPtr> fields, ArrayPtr validity = nullptr);

/// An array over the buffers of a column that has the form of `field`.
ArrayPtr column_array(const Column& column, const Field& field);

}  // namespace tailrace
