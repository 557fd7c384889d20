#pragma once

#include <cstdint>

#include "scan/input.h"

namespace tailrace {

/// A format that batches are written to. It knows no input format and no encoding.
///
/// An output is made from a schema, its options, a Sink and a Scheduler, and refuses a schema or an option then, before
/// the first byte. One thread calls it, under the scheduler's Resources. It cuts batches into units, decodes and
/// encodes each in a task of its own TaskQueue, and writes to the sink only in their commits.
class Output {
 public:
  virtual ~Output() = default;

  /// Batches have at least one row, and may be of any size; those from a scan decode to a few MiB.
  virtual void write(Batch batch) = 0;

  /// Hands the sink everything written so far that the format allows, ending a row group if need be.
  virtual void flush() = 0;

  /// Writes the rest, and the format's ending.
  virtual void finish() = 0;

  /// About how many bytes flush() would release.
  virtual uint64_t buffered_bytes() const = 0;
};

}  // namespace tailrace
