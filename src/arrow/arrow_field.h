// Fields as Arrow nests them, which the C Data interface and IPC share.
#pragma once

#include <span>
#include <vector>

#include "types/type.h"

namespace tailrace {

/// Which buffers and children an Arrow array has. "V" is the validity bitmap.
enum class ArrowLayout : uint8_t {
  kNull,         ///< Nothing.
  kBits,         ///< V, bits.
  kFixed,        ///< V, values.
  kFixedBinary,  ///< V, bytes.
  kStrings,      ///< V, offsets, bytes.
  kStringViews,  ///< V, views, any number of data buffers.
  kList,         ///< V, offsets; the elements.
  kListView,     ///< V, offsets, sizes; the elements.
  kFixedList,    ///< V; the elements.
  kStruct,       ///< V; the fields.
  kDictionary,   ///< V, codes. The entries travel apart.
  kRunEnds,      ///< The ends and the values.
  kSparseUnion,  ///< Type ids; the alternatives.
  kDenseUnion,   ///< Type ids, offsets; the alternatives.
};

/// The layout in which a field is exported.
ArrowLayout layout_of(const Field& field);

/// Not counting the data buffers of views.
size_t buffer_count(ArrowLayout layout);

/// The type of the offsets of strings or lists, and of the sizes of list views.
NumberType offset_type(const Field& field);

/// The children that an exported field has in Arrow, where the bytes of a fixed-size binary are none.
std::span<const Field> arrow_children(const Field& field);

/// `field` in the form in which it is exported: run ends are flat, and BytesLayout::kAny is 64-bit offsets.
Field exported_form(Field field);

/// An imported field. Where Field sees dictionaries and run ends as forms of their values, this has a level for each.
struct ArrowField {
  Field field;
  ArrowLayout layout = ArrowLayout::kNull;
  std::vector<ArrowField> children = {};  ///< The one child of a dictionary describes its entries.
  int64_t dictionary_id = 0;              ///< In IPC.
};

// These check what a schema claims, and throw kCorrupt. A field that holds an unsupported type becomes unsupported.

/// `outline` has the type, but for what `children` add to a list, map or struct.
ArrowField plain_field(Field outline, std::vector<ArrowField> children);

/// These take only the name, the nullability and the metadata from `outline`, and any extension from the values.
ArrowField dictionary_field(Field outline, NumberType codes, bool ordered, ArrowField entries);
ArrowField run_ends_field(Field outline, std::vector<ArrowField> children);

/// The type and the form of a decimal that takes `bits` bits.
Field decimal_outline(int precision, int scale, int bits, bool nullable);

/// Counts the fields of a schema as they are read, and throws kLimit past the limits on their number and depth.
class FieldCounter {
 public:
  /// `depth` is 0 for a column.
  void add(const Field& outline, unsigned depth);

 private:
  uint64_t count_ = 0;
};

struct ArrowTable {
  ArrowTable(std::vector<ArrowField> fields, Metadata metadata);

  std::vector<ArrowField> columns;
  Field schema;
};

}  // namespace tailrace
