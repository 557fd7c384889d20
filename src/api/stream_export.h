// Handing batches to a consumer through Arrow's C Stream interface.
#pragma once

#include <memory>

#include "tailrace/arrow_abi.h"

namespace tailrace {

/// What stands behind an exported stream. Arrow asks consumers to take turns, but a program's threads often share one
/// reader all the same, so both functions must be thread-safe.
class BatchProducer {
 public:
  virtual ~BatchProducer() = default;

  virtual void export_schema(ArrowSchema* out) const = 0;

  /// As Reader::next().
  virtual bool next(ArrowArray* out) = 0;
};

/// What the producer throws becomes an errno value. The text of get_last_error() is that of the first failure, and
/// lives as long as the stream does.
void export_stream(std::shared_ptr<BatchProducer> producer, ArrowArrayStream* out);

}  // namespace tailrace
