// Replacing many files as one step that can be undone.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace tailrace {

/// Files that appear below a folder all together or not at all. Until commit() they grow in a hidden folder inside it.
/// None is kept open, so there may be thousands. Failures are kIo.
class StagedFiles {
 public:
  /// Touches nothing yet.
  explicit StagedFiles(const std::string& folder) : folder_(folder) {}
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  /// Undoes everything, unless commit() has succeeded.
  ~StagedFiles();

  /// Starts an empty file, which will be at `path` within the folder, and returns its number.
  size_t add(const std::string& path);
  void append(size_t file, ByteSpan bytes);

  /// Moves the files to their places, where they replace files of the same names.
  void commit();

 private:
  struct Move {
    std::filesystem::path from;
    std::filesystem::path to;
  };

  void make_staging();
  void make_folders(const std::filesystem::path& folder);
  void move(const std::filesystem::path& from, const std::filesystem::path& to);

  std::filesystem::path folder_;
  std::filesystem::path staging_;
  std::vector<std::filesystem::path> targets_;

  // What would have to be undone, in the order in which it was done.
  std::vector<std::filesystem::path> made_folders_;
  std::vector<Move> moves_;
};

}  // namespace tailrace
