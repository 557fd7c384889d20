#pragma once

#include "vortex/file.h"

namespace tailrace::vortex {

/// See Input::scan().
std::shared_ptr<const InputScan> scan_file(const std::shared_ptr<const File>& file, InputRequest request);

}  // namespace tailrace::vortex
