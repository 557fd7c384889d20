// Opening any input as a File. The context serves the opening alone, and each scan is given its own.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tailrace/file.h"
#include "tailrace/file_system.h"

namespace tailrace {

class FileBytes;
struct TableOrigin;

struct Locations {
  std::shared_ptr<FileSystem> file_system;

  /// Files, folders and patterns, as the user gave them.
  std::vector<std::string> locations;

  /// Whether they were given as a list, though it may be of one file. The `key=value` folders of a file count in a
  /// list, but not when it is named alone.
  bool is_list = false;

  /// Whether `key=value` folders give columns at all.
  bool has_partitions = true;
};

/// Files, folders and patterns as one table. A local path that is named alone may also be a pipe or a device.
File open_locations(Locations where, const Options& options, const Context& context = {});

/// As open_locations(), for those who report damage and go on. Of many files, each that is too damaged to open is left
/// out, and adds a line to `problems`. If that leaves no file, the error has all the lines.
File open_undamaged(Locations where, const Options& options, const Context& context,
                    std::vector<std::string>& problems);

/// As open_locations(), on this machine's disks.
File open_paths(std::span<const std::string> paths, const Options& options, const Context& context = {});

/// Files that have been found before. Nothing is listed, and one that has changed since is an error.
File open_found(TableOrigin origin, const Options& options, const Context& context = {});

/// One of a table's files as it was found, in a form that another process can be sent.
struct PinnedFile {
  FileInfo info;
  size_t partitions_from = 0;
  bool is_named = false;
};

/// Empty unless the table was opened by path, and can be opened again.
std::vector<PinnedFile> pinned_files(const File& table);

/// As open_found().
File open_pinned(Locations where, const std::vector<PinnedFile>& files, const Options& options, const Context& context);

/// As File::open(), with a name that stands for the source in messages.
File open_source(std::shared_ptr<const Source> source, const std::string& name, const Options& options,
                 const Context& context);

/// One file in memory, or behind a Source.
File open_bytes(const FileBytes& bytes, const Options& options, const Context& context = {});

/// Bytes that can be read only once. An Arrow IPC stream is read as it comes, and any other format is first spooled.
/// `read` fills the start of its argument and returns how many bytes that was, which is 0 only at the end.
File open_pipe(std::function<size_t(std::span<std::byte>)> read, const std::string& name, const Options& options,
               const Context& context = {});

/// Standard input, whether it is a pipe or a file.
File open_standard_input(const Options& options, const Context& context = {});

/// The value of the option `schema`. `schema` is read, not moved.
std::string schema_option(const ArrowSchema& schema);

/// The same, for the schema of a table.
std::string schema_option(const File& table);

/// In order, and with the keys that repeat. `schema` is read, not moved.
std::vector<std::pair<std::string, std::string>> schema_metadata(const ArrowSchema& schema);

}  // namespace tailrace
