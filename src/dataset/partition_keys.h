// The types of partition keys, and the values that their folders stand for.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "array/array.h"

namespace tailrace {

/// In the schema metadata of each file that we write into partitions: the fields of its keys, as encode_schema() spells
/// them. It describes the folders around a file and not the file, so no table's schema shows it.
constexpr std::string_view kPartitionKeysKey = "tailrace.partition_keys.v1";

/// That entry of the metadata.
std::pair<std::string, std::string> partition_keys_metadata(std::span<const Field> keys);

/// The keys that a file's schema records, if any. Throws kCorrupt.
std::vector<Field> recorded_keys(const Field& file_schema);

/// For a key whose type is not recorded: booleans, 64-bit integers, doubles, dates or timestamps if no text would lose
/// anything by that, as "007" or "1.10" would, and otherwise strings.
TypePtr infer_key_type(std::span<const std::string> texts);

/// Whether `text` is the `NULL` of older DuckDB, which is null in a key that is not itself text.
bool spells_null(std::string_view text, const Type& key);

/// One row of the key's type, from a folder's unescaped text. Throws kInvalidArgument if it is no such value.
ArrayPtr key_value(const std::string& text, const Field& key);

/// The `key=value` folders of a file's path as we would spell them, each with a slash after it. Two files are in one
/// partition just if this is the same, as for `k=1.0/a` and `k=1/b` where the key is a double. Folders of other keys
/// than `keys`, and values that are not of their key's type, are taken as text.
std::string canonical_partition(std::string_view path, std::span<const Field> keys);

}  // namespace tailrace
