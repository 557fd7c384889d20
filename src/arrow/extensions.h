// Extension types and dictionaries.
//
// Arrow has both a dictionary of an extension's values, and an extension whose storage is a dictionary. A Field has one
// level for the two, so a key in its metadata marks the first kind. Only a schema that we store for ourselves shows it.
#pragma once

#include "types/type.h"

namespace tailrace {

/// Makes `field` a dictionary of the values that it has now, with any extension that they have.
void make_dictionary(Field& field, NumberType codes);

/// Gives an imported dictionary or run-end field the extension of its values, unless it has its own.
void adopt_extension(Field& encoded, const Field& values);

/// The metadata of an exported field, and that of its entries if it is a dictionary.
struct ExportedMetadata {
  Metadata of_field;
  Metadata of_entries;
};

/// A variant is given the name of the extension that it is in Arrow.
ExportedMetadata exported_metadata(const Field& field);

/// The same for an IPC schema, which has no level for entries.
Metadata ipc_metadata(const Field& field);

/// Whether the field is a dictionary of an extension's values. Other readers of an IPC schema would take it for an
/// extension whose storage is a dictionary, and refuse it, so files hold such a column flat.
bool has_extension_entries(const Field& field);

/// Whether the field claims to be Parquet's Variant.
bool names_variant(const Field& field);

}  // namespace tailrace
