// Fields to and from Arrow's C Data interface.
#pragma once

#include "arrow/arrow_field.h"
#include "tailrace/arrow_abi.h"

namespace tailrace {

/// The schema of a table, with each field in its declared form. `schema` is read, not moved.
/// A root that is no struct becomes one column, `value`. A column that holds a union gets Kind::kUnsupported.
Field import_schema(const ArrowSchema& schema);

/// The same, with what it takes to import the table's batches.
ArrowTable import_table(const ArrowSchema& schema);

/// Whether the root's children are the columns.
bool has_struct_root(const ArrowSchema& schema);

/// Describes `field` as export_array() will lay it out: run ends are flat, and BytesLayout::kAny is 64-bit offsets.
/// A column of an unsupported type is shown as the null type.
void export_schema(const Field& field, ArrowSchema* out);

/// `schema` in the forms that a consumer asks for: layouts of strings and lists, Utf8 as Binary, decimal widths and
/// dictionaries. A field for which other values are asked, such as another integer type, stays as it is.
/// Throws kInvalidArgument if `requested` has another number of columns. It is read, not moved.
Field apply_requested_schema(const Field& schema, const ArrowSchema& requested);

}  // namespace tailrace
