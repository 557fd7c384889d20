// A write to a folder in two phases, for engines such as Spark. Tasks in other processes hand over drafts, and the
// driver commits those of the attempts that succeeded.
//
// A job is open for as long as a hidden marker for it is in the table's folder. On a disk the marker is a folder, which
// holds the tasks' drafts. A store cannot move files, so there the tasks put theirs in place, with the job's token in
// their names; whichever of those are not committed are removed when the job ends.
#pragma once

#include <string>
#include <vector>

#include "publish/folder_publisher.h"

namespace tailrace {

class Job {
 public:
  virtual ~Job() = default;

  /// Opens a job, and returns the id by which its tasks and its driver find it.
  static std::string begin(FolderPublisher& publisher);

  static std::unique_ptr<Job> find(const FolderWrite& write, const std::string& id);

  /// Finishes one attempt at a task, whose rows have been written to `publisher`. Fails if the job has ended.
  virtual std::vector<Draft> hand_over(FolderPublisher& publisher, uint32_t task) = 0;

  /// Commits `drafts` through a publisher that has had no rows, and ends the job.
  virtual void commit(FolderPublisher& publisher, std::vector<Draft> drafts) = 0;

  /// Removes all that the tasks wrote. It does nothing once the commit has begun to change the table.
  virtual void abort() = 0;

 private:
  virtual void create_marker() = 0;
};

}  // namespace tailrace
