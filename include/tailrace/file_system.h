#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/error.h"
#include "tailrace/export.h"
#include "tailrace/io.h"

namespace tailrace {

struct FileInfo {
  std::string path;
  std::uint64_t size = 0;

  /// Differs once the file has other contents, as an ETag does. It is only ever compared, and is empty if unknown.
  std::string version;

  bool is_folder = false;

  bool operator==(const FileInfo&) const = default;
};

struct OpenedFile {
  FileInfo info;
  std::shared_ptr<const Source> source;
};

/// A file that is being written. Destroying it before commit() aborts it, which leaves an old file as it was.
class TAILRACE_API NewFile : public Sink {
 public:
  /// Gives the file its name, in one step. A file that has the name is replaced only once the new bytes are durable.
  virtual void commit() = 0;
};

/// Where files are kept: a disk, an object store, or a host's own. Folders, globs, hidden files and partitions are
/// understood above it, so it takes every path literally. Names in a path are joined by `/`, and the empty path is
/// where relative paths start. The root is `/`, and no other folder's path ends in one.
///
/// Many threads call it at once. Whatever it throws passes through unchanged, except that an Error gains its place.
class TAILRACE_API FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// Nothing if the path is absent. A store that has no real folders may also give nothing for one.
  virtual std::optional<FileInfo> info(const std::string& path) const = 0;

  /// The files and folders directly in `folder`, in any order, with paths that start with it. An absent folder is
  /// empty, but one that cannot be listed must throw.
  virtual std::vector<FileInfo> list(const std::string& folder) const = 0;

  /// All the files below `folder`, at any depth, for a store where that takes fewer requests than a list() of each
  /// folder. Otherwise nothing.
  virtual std::optional<std::vector<FileInfo>> list_recursively(const std::string& /*folder*/) const {
    return std::nullopt;
  }

  /// Opens a file that was listed, which should take no request. If the file is no longer of that version, this or a
  /// read throws, as `Error(ErrorCode::kIo, "it has changed since it was opened")`. The Source may outlive this.
  virtual std::shared_ptr<const Source> open(const FileInfo& file) const = 0;

  /// Nothing if `path` is no file. A store overrides this to get the size, the version and the tail in one request.
  virtual std::optional<OpenedFile> open_if_file(const std::string& path) const {
    std::optional<FileInfo> file = info(path);
    if (!file || file->is_folder) return std::nullopt;
    return OpenedFile{*file, open(*file)};
  }

  virtual std::unique_ptr<NewFile> create(const std::string& path) {
    throw Error(ErrorCode::kUnsupported, "cannot write " + path + ": its file system can only be read");
  }

  /// Removes a file. An absent one is no error.
  virtual void remove(const std::string& path) {
    throw Error(ErrorCode::kUnsupported, "cannot remove " + path + ": its file system can only be read");
  }

  /// Makes a folder, and those above it, where files need them. One that exists is no error.
  virtual void make_folders(const std::string& /*folder*/) {}
};

/// This machine's files. Relative paths start from the working folder as it is now, whatever it becomes later.
TAILRACE_API std::shared_ptr<FileSystem> local_file_system();

}  // namespace tailrace
