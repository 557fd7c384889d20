#pragma once

#include "api/input_options.h"
#include "import/import.h"

namespace tailrace {

/// Those of an input's options that CSV and JSON take. Throws kInvalidArgument.
TextOptions text_input_options(const InputOptions& options);

}  // namespace tailrace
