// Opening one file in whichever format it has.
#pragma once

#include <functional>

#include "api/input_options.h"
#include "run/scheduler.h"

namespace tailrace {

struct OpenedInput {
  InputPtr input;
  const Format* format;
};

/// The format comes from the option `format`, or else from the content.
OpenedInput open_file(const FileBytes& bytes, const InputOptions& options, Scheduler& scheduler);

/// Calls `open` with the format of the content. A file whose name promises a format that opens by its tail is first
/// tried as that, which saves a read.
OpenedInput open_by_name_first(const FileBytes& bytes, const std::function<InputPtr(const Format&)>& open);

}  // namespace tailrace
