// What every write shares, whether it comes from a Writer, a whole scan or a job's task.
#pragma once

#include <memory>
#include <string_view>

#include "api/options.h"
#include "api/write.h"
#include "publish/folder_publisher.h"
#include "scan/scan_plan.h"

namespace tailrace {

/// A destination, a format and options, checked as far as that is possible without a schema.
class WritePlan {
 public:
  /// Throws kInvalidArgument.
  WritePlan(Destination destination, std::string_view format_name, const Options& options);

  const Format& format() const { return *format_; }

  /// With those that the destination's name implies.
  const OptionValues& options() const { return options_; }

  /// The publisher for a sink, a file or a folder, whichever the destination is. `scheduler` must outlive it.
  std::unique_ptr<Publisher> start(const Field& schema, Scheduler& scheduler) const;

  /// The same for one file, whose output the caller makes.
  std::unique_ptr<Publisher> start_file(const Field& schema, const MakeOutput& make_output, Scheduler& scheduler) const;

  /// The destination as a folder.
  const FolderWrite& folder() const { return folder_; }

 private:
  bool is_folder() const;

  Destination destination_;
  const Format* format_;
  OptionValues options_;
  FolderWrite folder_;
  bool is_folder_ = false;
};

/// The files that `scan` reads. They live as long as it does.
InputFiles input_files_of(const Scan& scan);

/// Throws kInvalidArgument unless the scan's columns have the schema's names and types, in any layout. The message
/// calls the two `scan_name` and `schema_name`.
void check_columns_fit(const Scan& scan, std::string_view scan_name, const Field& schema, std::string_view schema_name);

/// One run of a scan for an output. The schema and the scheduler must outlive it.
class BatchFeed {
 public:
  BatchFeed(const Scan& scan, const Field& output_schema, Scheduler& scheduler);

  /// Gives `output` the next batch and reports the progress. Returns the batch's rows, which are 0 only at the end.
  uint64_t write_next(Output& output);

 private:
  ScanPlan plan_;
  const Field& output_schema_;
  Scheduler& scheduler_;
  uint64_t scanned_before_;
  std::unique_ptr<BatchStream> batches_;
};

/// Gives `output` all the batches of `scan`, and returns how many rows they had.
uint64_t write_rows(const Scan& scan, const Field& output_schema, Output& output, Scheduler& scheduler);

}  // namespace tailrace
