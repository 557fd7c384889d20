// This machine's files. Only src/storage makes system calls on files.
#pragma once

#include <memory>
#include <string>

#include "base/file_bytes.h"
#include "storage/disk.h"

namespace tailrace {

/// As local_file_system(), with relative paths that start from `working_folder`.
///
/// Its create() writes a hidden draft beside the path, and clears those of dead writers. A device, a pipe and a path
/// such as /dev/stdout are written directly, since they cannot be replaced.
std::shared_ptr<Disk> local_disk(const std::string& working_folder = ".");

/// The bytes of a file that was opened, named by its path. `memory_map` applies to local files only. Mapping saves a
/// copy, but a mapped file that shrinks ends the process with a signal, and one that is rewritten goes unnoticed.
FileBytes file_bytes(const OpenedFile& file, bool memory_map = false);

/// One regular file. Throws kIo for anything else.
FileBytes open_local_file(const std::string& path, bool memory_map = false);

}  // namespace tailrace
