// The values of a page, as lazy arrays. A page stores nothing for a null, and the arrays have a row for it all the
// same.
#pragma once

#include "array/array.h"
#include "parquet/read/schema.h"

namespace tailrace::parquet::read {

/// The places in a page where its leaf has a value or a null.
struct Slots {
  uint64_t count = 0;
  uint64_t values = 0;
  /// A boolean array that is true where there is a value. Null if there is one in every slot.
  ArrayPtr validity;

  /// Fixed-width `dense`, which has just the values, with a row for each slot. Nulls read as zeros.
  ArrayPtr spread(ArrayPtr dense) const;
};

/// The values that `bytes` hold in any encoding but a dictionary's, as `type`: the leaf's, or that without nulls.
ArrayPtr page_values(const Leaf& leaf, const TypePtr& type, Encoding encoding, const Buffer& bytes, const Slots& slots);

/// A dictionary's codes, which have not been checked against its size.
ArrayPtr page_codes(const Buffer& bytes, const Slots& slots);

/// As in the format's own text, such as "RLE_DICTIONARY".
std::string name_of(Encoding encoding);

/// Throws kUnsupported for an encoding that is not known here, and kCorrupt for one that the leaf cannot have.
[[noreturn]] void fail_encoding(Encoding encoding);

}  // namespace tailrace::parquet::read
