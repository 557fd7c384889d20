// What every write shares, whether it comes from a Writer, a whole scan or a job's task.
#pragma once

#include <memory>
#include <string_view>

#include "api/formats.h"
#include "api/write.h"
#include "publish/folder_publisher.h"

namespace tailrace {

/// A destination, a format and options, checked as far as that is possible without a schema.
class WritePlan {
 public:
  /// Throws kInvalidArgument.
  WritePlan(Destination destination, std::string_view format_name, const Options& options);

  const Format& format() const { return *format_; }

  /// The publisher for a sink, a file or a folder, whichever the destination is. `scheduler` must outlive it.
  std::unique_ptr<Publisher> start(const Field& schema, Scheduler& scheduler) const;

  /// The destination as one file.
  std::unique_ptr<NewFile> create_file() const;

  /// The destination as a folder.
  const FolderWrite& folder() const { return folder_; }

 private:
  bool is_folder() const;

  Destination destination_;
  const Format* format_;
  FolderWrite folder_;
  bool is_folder_ = false;
};

/// The files that `scan` reads. They live as long as it does.
InputFiles input_files_of(const Scan& scan);

/// Runs `scan` on `scheduler`, gives its batches to `output`, and reports the progress. Returns how many rows it had.
uint64_t write_rows(const Scan& scan, const Field& output_schema, Output& output, Scheduler& scheduler);

}  // namespace tailrace
