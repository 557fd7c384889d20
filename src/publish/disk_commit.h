// Changing many files on a disk as one step, which is undone if it fails or its process dies.
//
// Before the first change, a hidden folder in the table gets a second name for each file that will be replaced or
// removed, and then a journal of the changes. Removing the journal is what commits. Whoever finds one undoes it.
#pragma once

#include <string>
#include <vector>

#include "publish/staging.h"

namespace tailrace {

/// Makes the folders that a write needs, and takes back those that are still empty when it is destroyed.
class MadeFolders {
 public:
  explicit MadeFolders(Disk& disk) : disk_(disk) {}
  MadeFolders(const MadeFolders&) = delete;
  MadeFolders& operator=(const MadeFolders&) = delete;
  ~MadeFolders();

  /// The folder above it exists. Returns whether it is new.
  bool make(const std::string& folder);
  void make_with_parents(const std::string& folder);

  /// Forgets them, so that they stay.
  void keep() { made_.clear(); }

 private:
  Disk& disk_;
  std::vector<std::string> made_;
};

/// Whether a commit to the table is under way, or died.
bool has_unfinished_commit(const Disk& disk, const std::string& table);

/// Undoes the commit of a writer that died, if there is one. The caller holds the table's lock.
void undo_unfinished_commit(Disk& disk, const std::string& table);

/// The drafts' names are paths within the table's folder. The caller holds the table's lock.
void commit_on_disk(Disk& disk, const std::string& table, const Changes& changes);

}  // namespace tailrace
