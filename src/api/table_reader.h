// What a commit asks about the files of a folder, answered by opening them as a reader would.
#pragma once

#include "api/formats.h"
#include "publish/folder_publisher.h"

namespace tailrace {

/// For a write of files in the format `written`.
std::shared_ptr<const TableReader> table_reader(const Format& written);

}  // namespace tailrace
