// How a table's fields become Parquet's tree of groups and leaves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parquet/options.h"
#include "types/type.h"

namespace tailrace::parquet {

/// How the bounds of a leaf's values compare.
enum class Order : uint8_t {
  kNone,
  kSigned,
  kUnsigned,
  kFloat,  ///< Of 2, 4 or 8 bytes.
  kBigEndianSigned,
  kBytes,
  kText,
};

/// A column of the file: one field without children, at any depth.
struct Leaf {
  /// In the form that its values are decoded to.
  Field field;
  /// The names of the nodes that lead to it.
  std::vector<std::string> path;
  /// As users know it: the names of its column and of the struct fields on the way, with dots.
  std::string name;

  Physical physical = Physical::kInt32;
  /// Bytes of a value; 0 for byte arrays. Booleans are held as 4-byte integers until they are packed.
  uint32_t width = 0;
  Order order = Order::kNone;
  uint8_t max_repetition = 0;
  uint8_t max_definition = 0;

  /// Turn the ticks of a date or time into the stored unit. At most one is not 1.
  int64_t multiplier = 1;
  int64_t divisor = 1;

  /// Of its pages, unless they use a dictionary.
  Encoding encoding = Encoding::kPlain;
  bool tries_dictionary = false;
  bool has_bloom_filter = false;

  /// Set if it was declared as an Arrow dictionary, which readers rebuild from the dictionary page.
  std::optional<Form> declared_dictionary;

  /// Whether its values are handled one by one, with their lengths, rather than as an array of `width` bytes each.
  bool holds_strings() const { return physical == Physical::kByteArray || encoding == Encoding::kDeltaByteArray; }
  bool holds_integers() const { return physical == Physical::kInt32 || physical == Physical::kInt64; }
};

/// A node of the tree.
struct SchemaElement {
  std::string name;
  std::optional<Repetition> repetition;  ///< The root has none.
  std::optional<Physical> physical;      ///< A group has none.
  uint32_t fixed_width = 0;
  size_t children = 0;
  std::optional<int32_t> field_id;
  Logical logical = Logical::kNone;
  TypePtr type;  ///< As stored. With those below, it gives the parameters of `logical`.
  bool is_utc = false;
  std::string crs;
  std::optional<int32_t> edges;
};

struct TopColumn {
  /// In the form that it is decoded to.
  Field field;
  size_t first_leaf = 0;
  size_t leaf_count = 0;
};

struct Schema {
  std::vector<SchemaElement> elements;  ///< Depth first.
  std::vector<Leaf> leaves;
  std::vector<TopColumn> columns;
  /// The table as stored_field() gives it.
  Field stored;
};

/// Throws kUnsupported for a type that Parquet cannot hold, and kInvalidArgument for an encoding that does not suit.
Schema make_parquet_schema(const Field& table, const Options& options);

}  // namespace tailrace::parquet
