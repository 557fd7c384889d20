// Opening any input as a File. The context serves the opening alone, and each scan is given its own.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "api/input_options.h"
#include "arrow/ipc_input.h"
#include "dataset/listing.h"
#include "tailrace/file.h"

namespace tailrace {

/// Local files, folders and globs as one table. One path may also be a pipe or a device.
File open_paths(std::span<const std::string> paths, const Options& options, const Context& context = {},
                const Importers& importers = {});

/// Gives the bytes at a path. Any thread may call it, for as long as the File or a scan of it lives.
using OpenBytes = std::function<FileBytes(const std::string& path)>;

/// Files that are elsewhere, such as in an object store, as one table. `name` stands for it in messages.
File open_files(std::vector<ListedFile> files, OpenBytes open, std::string name, const Options& options,
                const Context& context = {}, const Importers& importers = {});

/// One file in memory, or behind a Source.
File open_bytes(const FileBytes& bytes, const Options& options, const Context& context = {},
                const Importers& importers = {});

/// Bytes that can be read only once. An Arrow IPC stream is read as it comes, and any other format is first spooled.
File open_pipe(ReadSome read, const std::string& name, const Options& options, const Context& context = {},
               const Importers& importers = {});

/// Standard input, whether it is a pipe or a file.
File open_standard_input(const Options& options, const Context& context = {}, const Importers& importers = {});

}  // namespace tailrace
