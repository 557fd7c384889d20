#pragma once

#include <string_view>

#include "types/type.h"

namespace tailrace {

/// What a Vortex extension type stands for. An unknown one is its storage, with its id and metadata in the field's.
Field extension_field(std::string_view id, std::string_view metadata, Field storage);

/// A nameless field whose metadata names an Arrow extension.
Field arrow_extension(TypePtr storage, std::string_view name);

}  // namespace tailrace
