// A file of its own, because simdjson's header takes seconds to compile.
#include "kernels/utf8.h"

#include <simdjson.h>

namespace tailrace::kernels {

bool is_utf8(std::string_view text) { return text.empty() || simdjson::validate_utf8(text); }

}  // namespace tailrace::kernels
