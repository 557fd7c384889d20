#pragma once

#include <cstdint>
#include <string_view>

namespace tailrace::vortex {

/// A set of encodings, layouts and types that a writer keeps to. Each has all that those before it have.
enum class Edition : uint8_t {
  kCore202505,
  kCore202506,    ///< Adds sequences, Pco and Zstd.
  kCore202510,    ///< Adds RLE and fixed-size lists.
  kCore202608_0,  ///< Adds the zoned layout.
  kCore202608_1,  ///< Adds OnPair.
  kCore202608_2,  ///< Adds maps.
  kCore202608_3,  ///< Adds variants and UUIDs.
};

constexpr Edition kDefaultEdition = Edition::kCore202608_3;

/// For a name such as "core2025.10.0". Throws kInvalidArgument, listing the names.
Edition parse_edition(std::string_view name);

std::string_view name_of(Edition edition);

}  // namespace tailrace::vortex
