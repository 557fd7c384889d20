// Where the files of a write to a folder wait, and how they then become part of its table.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "run/run.h"
#include "storage/disk.h"

namespace tailrace {

/// A complete file that is not yet part of its table.
struct Draft {
  /// Its partition's folder, as PartitionBy spells it.
  std::string partition;
  /// As the Staging knows it. That of a job's task is its path within the table's folder.
  std::string name;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  /// Whether a task has already put it where it will stay, since a store could not move it there.
  bool is_in_place = false;
};

/// What one commit does. Paths are within the table's folder.
struct Changes {
  struct Addition {
    Draft draft;
    std::string path;
    /// Whether an old file has that path.
    bool replaces = false;
    /// An old file whose owner and mode the new one takes, or empty.
    std::string model;
  };

  std::vector<Addition> added;
  std::vector<std::string> removed;

  /// Whether the folder has a table already, which a loss of power must not damage.
  bool must_sync = false;
};

/// Keeps the drafts of one write out of readers' sight. Destroying it discards those that were not committed.
/// new_draft() and append() may be called by many threads at once.
class Staging {
 public:
  virtual ~Staging() = default;

  /// A name that no other draft has. The draft exists from its first append().
  virtual std::string new_draft() = 0;
  virtual void append(const std::string& draft, ByteSpan bytes) = 0;
  virtual std::shared_ptr<const Source> open(const Draft& draft) const = 0;

  /// For a TemporaryFile that may grow as large as the table.
  virtual std::string scratch_folder() const = 0;

  /// What goes between a new file's stem and its extension, where writers cannot take turns to choose names.
  virtual std::string name_tag() const = 0;

  /// Calls `plan` when it is this writer's turn, and makes the changes that it gives. docs/writing-tables.md says what
  /// readers see meanwhile, and what a failure leaves.
  virtual void commit(const std::function<Changes()>& plan) = 0;
};

/// Drafts are in a hidden folder within the table's, which is made if need be. First clears up after dead writers.
std::unique_ptr<Staging> disk_staging(std::shared_ptr<Disk> disk, const std::string& table, Run& run);

/// Drafts are in a temporary file of this machine, and the commit uploads them.
std::unique_ptr<Staging> store_staging(std::shared_ptr<FileSystem> store, const std::string& table, Run& run);

}  // namespace tailrace
