#pragma once

#include <string_view>

namespace tailrace::kernels {

bool is_utf8(std::string_view text);

}  // namespace tailrace::kernels
