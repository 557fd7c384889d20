// A write that goes on a step at a time, whether it is driven to its end or pulled for its bytes.
#pragma once

#include "api/write_plan.h"

namespace tailrace {

class CubeOutput;

/// Used by one thread at a time. Destroyed before its end, it stops the work and leaves its destination as it was.
class RunningWrite {
 public:
  /// Refuses a schema or an option that the output cannot serve, and reads no rows yet.
  RunningWrite(OutputData data, const WritePlan& plan, Context context);

  /// Does about one batch's worth of work, and returns false once the output is complete. After that, or after a
  /// failure, it is not called again.
  bool step();

  void check_cancelled() const { scheduler_.check_cancelled(); }

  /// Once complete.
  Summary summary() const { return {.rows = rows_, .bytes = publisher_->bytes_written()}; }

 private:
  std::unique_ptr<Publisher> start_response(const WritePlan& plan);
  bool start_next_scan();
  void start_scan(const Scan& scan, const Field& schema);

  OutputData data_;
  /// One for each of Cube's results, and otherwise just one.
  std::vector<Field> schemas_;
  Scheduler scheduler_;
  /// Within the publisher, if the format is one of Cube's.
  CubeOutput* response_ = nullptr;
  std::unique_ptr<Publisher> publisher_;
  std::optional<BatchFeed> feed_;
  size_t scans_started_ = 0;
  size_t result_ = 0;
  bool has_begun_result_ = false;
  uint64_t rows_ = 0;
};

}  // namespace tailrace
