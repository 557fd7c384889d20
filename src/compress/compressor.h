// The way into this folder: from columns of any type to trees of encodings.
#pragma once

#include "compress/cascade.h"

namespace tailrace {

/// Compresses consecutive chunks of one column, by sampling and cascading. What takes a trial or training is chosen on
/// the first chunk and kept for the rest. The result depends only on the values: not on their layout, on what null rows
/// hold, or on the CPU.
///
/// The field's type is one that Vortex has at every level, so a fixed-size binary is a UUID. A field that is not
/// nullable may still come with nulls, those of a struct above it; such rows get whatever value compresses best.
class Compressor {
 public:
  /// `field` is in compression_form(), and must outlive the compressor.
  Compressor(const Field& field, Schemes allowed) : field_(field), allowed_(allowed) {}

  /// `chunk` has the field's form, and decodes to less than 4 GiB. The result may share its buffers.
  StoredNode compress(const Column& chunk);

 private:
  const Field& field_;
  Schemes allowed_;
  Choices choices_;
};

/// `field` in the form that the compressor takes. Ordered dictionaries of flat values stay, with codes of 32 bits.
Field compression_form(Field field);

/// Whether a declared dictionary of the field's values can be stored with its own entries, in their order.
bool can_keep_entries(const Field& field);

/// The width that DistinctValues takes for the field's values, if it takes them.
std::optional<unsigned> distinct_width(const Field& field);

}  // namespace tailrace
