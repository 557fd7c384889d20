// Searching bytes of text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tailrace::kernels {

/// Where `needle`, which is not empty, first occurs in `text`; std::string_view::npos if it does not.
size_t find_bytes(std::string_view text, std::string_view needle);

/// Sets bit i of `words` if `text[i]` is one of `wanted`. Writes whole words, whose bits past the end are clear.
void mark_bytes(std::string_view text, std::array<char, 4> wanted, uint64_t* words);

}  // namespace tailrace::kernels
