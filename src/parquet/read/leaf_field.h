#pragma once

#include "parquet/read/metadata.h"

namespace tailrace::parquet::read {

/// The type and the metadata of a leaf. An annotation that does not suit the physical type is passed over, and INT96
/// is given in nanoseconds.
Field leaf_field(const SchemaElement& element, bool nullable);

/// Gives `field`, but not its children, what Parquet has lost of the Arrow field that it was written from: a zone, a
/// duration's unit, a list's fixed size, the layout, the metadata.
void restore_from_arrow(const Field& original, Field& field);

}  // namespace tailrace::parquet::read
