// What all text formats share: printing in parallel, and writing in order.
#pragma once

#include <mutex>

#include "base/sinks.h"
#include "run/scheduler.h"
#include "text/row_printer.h"

namespace tailrace::text {

using BatchPtr = std::shared_ptr<const Batch>;

/// Consecutive rows of one layout, and the printers that threads borrow for them.
class RowSequence {
 public:
  /// Throws kUnsupported for a type that has no text.
  explicit RowSequence(RowLayout layout);

 private:
  friend class TextWriter;

  /// Any thread may call it.
  void append(const Batch& batch, RowRange rows, uint64_t first_row, Vector<char>& out);

  /// About how much text the batch becomes.
  uint64_t estimate_bytes(const Batch& batch) const;

  RowLayout layout_;
  uint64_t rows_submitted_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<RowPrinter>> idle_printers_;
};

/// Writes fixed text and rows in the order given. Rows are cut into units, which are printed on the scheduler's threads
/// into buffers that are used again and again, so that they stay in cache.
class TextWriter {
 public:
  TextWriter(Sink& sink, Scheduler& scheduler) : scheduler_(scheduler), sink_(sink), tasks_(scheduler) {}

  /// The text waits for the rows after it, so an error in the first of them leaves the sink untouched.
  void write_text(std::string_view text) { pending_text_ += text; }
  void write_rows(const std::shared_ptr<RowSequence>& sequence, const BatchPtr& batch);

  /// Hands the sink everything up to the end of the last row.
  void flush();
  uint64_t buffered_bytes() const { return queued_bytes_ + sink_.pending_bytes(); }

  void finish(std::string_view ending);

 private:
  struct Unit;

  void submit(const std::shared_ptr<Unit>& unit);
  void commit(Unit& unit);

  Scheduler& scheduler_;
  SinkWriter sink_;
  std::string pending_text_;
  uint64_t queued_bytes_ = 0;
  std::vector<Vector<char>> idle_buffers_;
  TaskQueue tasks_;
};

}  // namespace tailrace::text
