// Opening any input as a File. The context serves the opening alone, and each scan is given its own.
#pragma once

#include <span>
#include <string>

#include "api/input_options.h"
#include "api/table_origin.h"
#include "storage/pipes.h"
#include "tailrace/file.h"

namespace tailrace {

/// Files, folders and patterns as one table. A local path that is named alone may also be a pipe or a device.
File open_locations(Locations where, const Options& options, const Context& context = {},
                    const Importers& importers = {});

/// The same on this machine's disks.
File open_paths(std::span<const std::string> paths, const Options& options, const Context& context = {},
                const Importers& importers = {});

/// Files that have been found before. Nothing is listed, and one that has changed since is an error.
File open_found(TableOrigin origin, const Options& options, const Context& context = {},
                const Importers& importers = {});

/// One file in memory, or behind a Source.
File open_bytes(const FileBytes& bytes, const Options& options, const Context& context = {},
                const Importers& importers = {});

/// Bytes that can be read only once. An Arrow IPC stream is read as it comes, and any other format is first spooled.
File open_pipe(ReadSome read, const std::string& name, const Options& options, const Context& context = {},
               const Importers& importers = {});

/// Standard input, whether it is a pipe or a file.
File open_standard_input(const Options& options, const Context& context = {}, const Importers& importers = {});

/// The value of the option `schema`. `schema` is read, not moved.
std::string schema_option(const ArrowSchema& schema);

/// The same, for the schema of a table.
std::string schema_option(const File& table);

}  // namespace tailrace
