#pragma once

#include <memory>

#include "array/builder.h"

namespace tailrace {

/// The field of the entries, for one whose form has `dictionary`.
Field entries_field(const Field& field);

/// A builder for a field whose form has `dictionary`. It takes values through append_values_of(), and is none of the
/// builders that Builder::as() gives.
///
/// Rows that all come as codes into one dictionary keep it as it is, unused entries included, provided that its entries
/// are distinct and not null. Any others are hashed into one that is, in the order in which entries are first met.
/// finish() throws Overflow if there are more entries than the form's codes can tell apart.
std::unique_ptr<Builder> make_dictionary_builder(const Field& field, uint64_t expected_rows);

}  // namespace tailrace
