// The strings by which Arrow's C Data interface spells types and metadata.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace tailrace {

/// The format of the field's values, whether or not they are in a dictionary.
std::string c_format_of(const Field& field);
std::string c_format_of(NumberType number);

/// A nameless outline for plain_field(). A union, or a format that is unknown, gives an unsupported type.
Field parse_c_format(std::string_view text, bool nullable, bool keys_sorted);
std::optional<NumberType> parse_c_number(std::string_view text);

std::string serialize_c_metadata(const Metadata& metadata);
/// `bytes` may be null.
Metadata parse_c_metadata(const char* bytes);

}  // namespace tailrace
