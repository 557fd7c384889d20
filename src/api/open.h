// Opening any input as a File. The format comes from the option `format`, or else from the content.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arrow/ipc_input.h"
#include "dataset/listing.h"
#include "import/import.h"
#include "tailrace/file.h"

namespace tailrace {

/// What the command and the Python module bring, which lets them open Parquet, CSV and JSON too.
struct Importers {
  /// If empty, Parquet is refused by name.
  OpenParquet open_parquet;
  /// Ends what no scan's own token can: the opening of text or of many files, and a wait for a silent pipe.
  std::stop_token stop;

  // Reached only from here, so that the shared library, which makes no Importers, is linked without them.
  decltype(&open_csv) import_csv = open_csv;
  decltype(&open_json) import_json = open_json;
  decltype(&tailrace::open_parquet) import_parquet = tailrace::open_parquet;
};

/// Local files, folders and globs as one table. One path may also be a pipe or a device.
File open_paths(std::span<const std::string> paths, const Options& options, const std::optional<Importers>& importers);

/// Gives the bytes at a path. Any thread may call it, for as long as the File or a scan of it lives.
using OpenBytes = std::function<FileBytes(const std::string& path)>;

/// Files that are elsewhere, such as in an object store, as one table. `name` stands for it in messages.
File open_files(std::vector<ListedFile> files, OpenBytes open, std::string name, const Options& options,
                const std::optional<Importers>& importers);

/// One file in memory, or behind a Source.
File open_bytes(const FileBytes& bytes, const Options& options, const std::optional<Importers>& importers);

/// Bytes that can be read only once. An Arrow IPC stream is read as it comes, and any other format is first spooled.
File open_pipe(ReadSome read, const std::string& name, const Options& options,
               const std::optional<Importers>& importers);

/// Standard input, whether it is a pipe or a file.
File open_standard_input(const Options& options, const std::optional<Importers>& importers);

}  // namespace tailrace
