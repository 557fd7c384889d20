// Arrays made of other arrays, of any type. All are lazy: they decode nothing until rows are asked for, and then only
// those rows, so any stack of them costs one pass.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "array/array.h"
#include "types/column_path.h"

namespace tailrace {

/// Slice, filter, and take in ascending order. Selections of selections are composed.
ArrayPtr select(ArrayPtr array, const Selection& rows);

/// Row i is `array[indices[i]]`, in any order and with repeats. `indices` is an integer array; a null index gives null.
ArrayPtr take(ArrayPtr array, ArrayPtr indices);

/// Null where the non-nullable boolean array `keep` is false.
ArrayPtr mask(ArrayPtr array, ArrayPtr keep);

/// `if_true` where the non-nullable boolean array `condition` is true, and `if_false` elsewhere. All have one size.
ArrayPtr zip(ArrayPtr condition, ArrayPtr if_true, ArrayPtr if_false);

/// A non-nullable boolean array that is true where `array` is not null.
ArrayPtr validity_of(ArrayPtr array);

/// The chunks one after another. There may be none.
ArrayPtr concatenate(TypePtr type, std::vector<ArrayPtr> chunks);

/// The one row of `value`, `size` times.
ArrayPtr repeat(ArrayPtr value, uint64_t size);

/// The same values under another type of the same shape and width, such as integers as timestamps.
ArrayPtr reinterpret(ArrayPtr array, TypePtr type);

/// The same array, whose errors begin with `place`, such as a column's name.
ArrayPtr with_error_place(ArrayPtr array, std::string place);

/// The field that `path` leads to within a struct array, null wherever a struct on the way is.
ArrayPtr project(ArrayPtr array, std::span<const uint32_t> path);

/// Appends the values, but not the nulls, of `first_rows` of `first` where `from_first` is set, and elsewhere those of
/// `second_rows` of `second`. There are as many of each as `from_first` asks for.
void append_interleaved(BitView from_first, const Array& first, const Selection& first_rows, const Array& second,
                        const Selection& second_rows, Builder& out);

/// A dictionary's entries, and what has been decoded from them. Arrays that share one share that work, and its id.
class DictionaryValues;

/// `declared` says that the entries, used or not, are part of the data, so that coded() always gives them.
std::shared_ptr<const DictionaryValues> dictionary_values(ArrayPtr values, bool declared = false);

/// Row i is `values[codes[i]]`, null if either is. `codes` is an integer array.
ArrayPtr dictionary_array(TypePtr type, ArrayPtr codes, std::shared_ptr<const DictionaryValues> values);

/// Row i is `values[j]` for the first j whose `ends[j]` is above `i + offset`. `ends` is an integer array.
ArrayPtr run_end_array(TypePtr type, uint64_t size, uint64_t offset, ArrayPtr ends, ArrayPtr values);

}  // namespace tailrace
