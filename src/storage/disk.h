// What a disk can do and an object store cannot, which lets a commit take turns and be undone.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "tailrace/file_system.h"

namespace tailrace {

/// Held until the last copy is destroyed, or the process ends. A forked child cannot release its parent's.
using FolderLock = std::shared_ptr<const void>;

/// A FileSystem with real folders, renames and locks. No call keeps a file open, so there may be thousands of drafts.
class Disk : public FileSystem {
 public:
  enum class Kind { kAbsent, kFile, kFolder, kOther };

  /// Follows links.
  virtual Kind kind(const std::string& path) const = 0;

  /// The absolute path, with every link followed. Its end, or a link's target, need not exist.
  virtual std::string resolve(const std::string& path) const = 0;

  /// The names of all that is in `folder`, in any order. An absent folder is empty.
  virtual std::vector<std::string> children(const std::string& folder) const = 0;

  /// Makes one folder, in a folder that exists. False if it was there already.
  virtual bool make_folder(const std::string& folder) = 0;

  /// Removes an empty folder. False if it is not empty, is absent, or cannot be removed.
  virtual bool remove_folder(const std::string& folder) = 0;

  /// Adds to the end of a file, which it creates if need be.
  virtual void append(const std::string& path, ByteSpan bytes) = 0;

  /// Makes the contents of files, or the names in folders, durable. Many in one call cost little more than one.
  virtual void sync(std::span<const std::string> paths) = 0;

  /// Replaces whatever file or link is at `to`, in one step.
  virtual void rename(const std::string& from, const std::string& to) = 0;

  /// Gives a file, or a link itself, a second name. False where hard links do not exist or are not allowed.
  virtual bool link(const std::string& from, const std::string& to) = 0;

  /// Gives `to` the mode, owner and group of `from`, as far as this user may. Does nothing if `from` is absent.
  virtual void copy_access(const std::string& from, const std::string& to) = 0;

  /// Null if another thread or process holds the lock, or if the folder is gone.
  virtual FolderLock try_lock(const std::string& folder) = 0;
};

}  // namespace tailrace
