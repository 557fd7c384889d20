// Bytes that pass only once: pipes, devices and the standard streams. Descriptors that do not block are waited for.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "base/file_bytes.h"
#include "base/read_some.h"
#include "tailrace/file_system.h"

namespace tailrace {

/// Empty unless `file_system` is the local one and `path` is a pipe or a device. `stop` ends a wait for a silent one.
ReadSome open_if_pipe(const FileSystem& file_system, const std::string& path, std::stop_token stop);

ReadSome read_standard_input(std::stop_token stop);

/// Writes to a descriptor that someone else owns, such as standard output.
std::shared_ptr<Sink> descriptor_sink(int descriptor, std::string name);

/// Copies all of `read` into a temporary file that has no name, and so goes when its bytes do.
FileBytes copy_to_temporary_file(const ReadSome& read, const std::string& name, const std::stop_token& stop);

}  // namespace tailrace
