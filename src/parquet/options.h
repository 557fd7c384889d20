// The Parquet writer's options, and their names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parquet/format.h"
#include "types/type.h"

namespace tailrace::parquet {

struct Options {
  Codec compression = Codec::kZstd;
  /// Of Zstandard; absent means 1.
  std::optional<int> compression_level;

  /// Whether a column without an encoding of its own tries a dictionary.
  bool dictionary = true;

  /// For every column that it suits, and that has no entry in `column_encodings`.
  std::optional<Encoding> encoding;
  /// By the name of a column, or by the dotted path of a field within one. An encoding must suit what it names.
  std::vector<std::pair<std::string, Encoding>> column_encodings;

  /// Of a page's values, before compression.
  uint64_t page_bytes = kMiB;

  /// Absent means as many as suit the table. A row group may have fewer, since it is also bounded in bytes.
  std::optional<uint64_t> row_group_rows;

  /// Absent keeps each timestamp's own.
  std::optional<TimeUnit> timestamp_unit;

  /// The names of the columns that get Bloom filters.
  std::vector<std::string> bloom_filters;
};

/// These take the names that users type, such as "snappy", "delta_byte_array" and "us", in any case.
/// They throw kInvalidArgument, listing the choices, for any other.
Codec parse_codec(std::string_view name);
Encoding parse_encoding(std::string_view name);
TimeUnit parse_timestamp_unit(std::string_view name);

}  // namespace tailrace::parquet
