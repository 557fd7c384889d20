// The report of `inspect`, as text for people.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "api/report.h"

namespace tailrace::cli {

/// What `inspect` shows to people, in lines of at most `width` columns.
std::string inspection_text(std::string_view name, const Inspection& inspection, size_t width);

}  // namespace tailrace::cli
