// Files that lie among a table's without being part of it, such as a README.
#pragma once

#include "api/input_options.h"
#include "api/table_origin.h"
#include "run/scheduler.h"

namespace tailrace {

/// Whether a file has neither a table's extension nor a table's magic bytes.
bool is_stray(const FileSystem& file_system, const FileInfo& file);

/// Takes the strays out of the origin's files, and tells of them. A file that was named, or that a pattern such as
/// `*.txt` picks by its name, is none. Throws kInvalidArgument if nothing would be left.
void remove_strays(TableOrigin& origin, const InputOptions& options, Scheduler& scheduler);

}  // namespace tailrace
