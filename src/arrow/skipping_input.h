// Inputs of record batches that can pass over those before a wanted row without reading them.
// Otherwise each split of such a file would cost as much as all that lie before it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "scan/input.h"

namespace tailrace {

/// One pass through an input, used by one thread at a time.
class SkippingBatches {
 public:
  virtual ~SkippingBatches() = default;

  /// As a NextBatch.
  virtual std::optional<Batch> next() = 0;

  /// Passes over as many of the next `rows` rows as need no reading, and returns their number, which may be 0.
  virtual uint64_t skip(uint64_t rows) = 0;
};

/// Is given the indices of the top-level columns that are needed, in ascending order.
using StartSkippingBatches = std::function<std::unique_ptr<SkippingBatches>(const std::vector<uint32_t>& columns)>;

/// Like sequential_input(), for an input that can be read any number of times.
InputPtr skipping_input(Field schema, uint64_t rows, StartSkippingBatches start);

}  // namespace tailrace
