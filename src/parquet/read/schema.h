// How Parquet's tree of groups and leaves becomes a table's fields. parquet/schema.h goes the other way.
#pragma once

#include <string>
#include <vector>

#include "parquet/read/metadata.h"
#include "parquet/read/pandas_index.h"
#include "types/column_path.h"

namespace tailrace::parquet::read {

/// A column of the file. Its entries are its values, and the nulls and empty lists on the way to them.
struct Leaf {
  /// The names of its column and of the struct fields on the way, with dots.
  std::string name;
  TypePtr type;
  Physical physical = Physical::kInt32;
  /// Bytes of a stored value; 0 for booleans and byte arrays.
  uint32_t width = 0;
  uint8_t max_definition = 0;
  /// For each list that it lies in, outermost first, the definition level from which that list has an element.
  std::vector<uint8_t> element_definitions;

  bool is_top_level = false;
  /// Whether its bounds are in the order of `type`. Geometries have none, and an unknown logical type may have any.
  bool has_order_of_type = true;
  /// It was written from an Arrow dictionary, whose entries are part of the data.
  bool is_declared_dictionary = false;
  /// For INT96 whose unit the user has chosen: finer digits are dropped, and are no error.
  bool drops_digits = false;
  /// DuckDB gives a null of a fixed-size list an entry for each element that it would have had. They start no slot.
  bool may_pad_null_lists = false;

  unsigned max_repetition() const { return element_definitions.size(); }
};

/// A field at any depth, with the levels that describe it.
///
/// Its slots are the places where it has a value or a null: rows, or the elements of the innermost list around it.
struct Node {
  Field field;
  /// How many lists it lies in.
  uint8_t depth = 0;
  /// The definition level from which it is not null.
  uint8_t definition = 0;
  uint32_t first_leaf = 0;
  uint32_t leaf_count = 0;
  /// A struct's fields, a list's element, a map's entry, or the stored parts of a variant.
  std::vector<Node> children;

  bool is_leaf() const { return children.empty() && leaf_count == 1; }
};

class Footer;

struct Int96Units {
  TimeUnit usual = TimeUnit::kNano;
  /// By the names of top-level columns: the types that the user has asked for.
  std::vector<std::pair<std::string, TypePtr>> chosen;
};

struct Schema {
  /// With a range_index, the last child stands for that, and has no leaves.
  Node root;
  std::vector<Leaf> leaves;
  std::optional<RangeIndex> range_index;

  /// Null if `path` leads into a variant, whose fields are not stored as such.
  const Node* find(const ColumnPath& path) const;
};

/// The types are those that Arrow's own reader gives, with what the footer's `ARROW:schema` restores.
Schema parse_schema(const Footer& footer, const Int96Units& int96);

}  // namespace tailrace::parquet::read
