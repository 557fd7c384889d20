// A table's columns in the forms that a vectorised query engine computes on.
//
// A plain string column has views, and a decimal column the least of 32, 64 and 128 bits that holds its digits.
// Everything else has 64-bit offsets. Half floats are floats, and no column is an Arrow dictionary.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "tailrace/file.h"

namespace tailrace {

class Array;
struct Field;

/// Describes all of a table's columns. One of an unsupported type is shown as binary, and fails a scan that has it.
void export_engine_schema(const File& table, ArrowSchema* out);

/// Describes one column or field of a struct, as a scan of it would.
void export_engine_field(const File& table, const ColumnPath& column, ArrowSchema* out);

/// A filter rounds its values to such a column's stored type, and so may differ from the engine's on its floats.
bool is_stored_as_half_floats(const File& table, const ColumnPath& column);

/// A bound on the bytes of each value of a string column, where that takes no more than a few short, local reads.
std::optional<uint64_t> longest_string(const File& table, const ColumnPath& column, const Context& context);

/// The type of the only column of `schema`, as the option `types` spells it. `schema` is read, not moved.
std::string type_option(const ArrowSchema& schema);

// For the rest of src/api.

Field engine_form(Field column);

/// A stored column in the type of `form`, which is its engine_form().
std::shared_ptr<const Array> in_engine_type(const std::shared_ptr<const Array>& column, const Field& form);

}  // namespace tailrace
