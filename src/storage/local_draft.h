// Writing one local file, which appears under its name only when it is complete.
#pragma once

#include <memory>
#include <string>

#include "base/descriptor.h"
#include "tailrace/file_system.h"

namespace tailrace {

/// Does the work of the local create(). A relative `path` starts from the folder that `base` has open.
std::unique_ptr<NewFile> create_local_file(std::shared_ptr<const Descriptor> base, const std::string& path);

}  // namespace tailrace
