// Searching bytes of text.
#pragma once

#include <cstddef>
#include <string_view>

namespace tailrace::kernels {

/// Where `needle`, which is not empty, first occurs in `text`; std::string_view::npos if it does not.
size_t find_bytes(std::string_view text, std::string_view needle);

}  // namespace tailrace::kernels
