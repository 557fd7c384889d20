// What a folder holds before a write, and what each mode therefore does to it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "publish/partition_by.h"
#include "publish/staging.h"

namespace tailrace {

/// After the first, in the order of the choices of the option `mode`.
enum class WriteMode : uint8_t {
  kAddPartitions,  ///< The default, which neither removes rows nor adds any to a partition that has some.
  kAppend,
  kOverwrite,
  kOverwritePartitions,
};

/// The data files of a folder, by partition. Refusals are kInvalidArgument, and name the modes that would help.
class StoredTable {
 public:
  /// `files` are sorted by path. Refuses keys that `mode` cannot add to the folder's.
  StoredTable(std::string folder, std::vector<FileInfo> files, const PartitionBy& keys, WriteMode mode);

  const std::vector<FileInfo>& files() const { return files_; }

  /// The path of one of files() within the folder.
  std::string_view relative_path(const FileInfo& file) const;

  /// Refuses new rows in a partition that the mode must leave alone.
  void check_partition(const std::string& partition) const;

  struct Plan {
    Changes changes;
    /// The old files that are still in the table afterwards, and those that are replaced or removed.
    std::vector<FileInfo> staying;
    std::vector<FileInfo> leaving;
  };

  /// Names the drafts so that they sort in their order, after the files that stay in their folders. Names end with
  /// `suffix`. A draft without rows is added only if the table would otherwise have no file to tell its schema.
  Plan plan(std::span<const Draft> drafts, const std::string& suffix) const;

  /// The stem of a name that sorts after those of all the files, in whichever folder it is put.
  std::string stem_after_all() const;

 private:
  struct Partition {
    /// As it is spelt on the storage.
    std::string folder;
    std::vector<size_t> files;
  };

  void add_partition(const std::string& partition, std::span<const Draft* const> drafts, const std::string& suffix,
                     Changes& changes) const;

  std::string folder_;
  std::vector<FileInfo> files_;
  WriteMode mode_;
  std::map<std::string, Partition> partitions_;  // By our spelling. Files with other keys are in none.
};

/// The stem of a file's name that sorts after `name`, byte by byte, whatever extensions the two have. In turn, from an
/// empty name: "part-0", "part-00001", "part-00002" and so on.
std::string stem_after(std::string_view name);

}  // namespace tailrace
