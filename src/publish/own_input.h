// Writes whose destination is also what they read. Running one again must not take its own output for more input.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "publish/stored_table.h"
#include "storage/listing.h"

namespace tailrace {

/// The files that a write's rows come from, and the locations at which they were found. Empty for any other source.
struct InputFiles {
  const FileSystem* file_system = nullptr;
  std::span<const std::string> locations = {};
  std::span<const FoundFile> files = {};
};

/// Refuses to replace a file that is one of several inputs, unless it was named itself and `mode` is kOverwrite.
void check_file_is_no_input(const InputFiles& input, const FileSystem& file_system, const std::string& path,
                            WriteMode mode);

/// How the input of a write overlaps the folder that it goes to.
class InputOverlap {
 public:
  InputOverlap(const InputFiles& input, const FileSystem& file_system, std::string folder, WriteMode mode);

  /// Refuses a new file at `path`, within the folder, that the same input would then find. With a mode, the folder may
  /// be its own input, but may still not lie within a larger one.
  void check_new_file(std::string_view path) const;

  /// Throws kIo if another writer has changed what this one read of the folder, since replacing that would lose the
  /// other's rows.
  void check_unchanged(const StoredTable& table, std::span<const FileInfo> leaving) const;

 private:
  struct Location {
    std::string given;
    std::string real;
  };

  const Location* location_that_finds(std::string_view path) const;

  std::string folder_;
  std::string real_folder_;
  WriteMode mode_;
  std::vector<Location> locations_;             // Those that are folders or patterns.
  std::map<std::string, FileInfo> read_files_;  // By their paths within the folder.
};

}  // namespace tailrace
