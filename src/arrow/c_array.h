// Arrays to and from Arrow's C Data interface. Neither direction copies values.
#pragma once

#include <memory>
#include <vector>

#include "array/column.h"
#include "scan/input.h"
#include "tailrace/arrow_abi.h"

namespace tailrace {

struct ArrowTable;

/// Takes in the batches of one schema. Immutable and thread-safe.
class BatchImporter {
 public:
  /// `schema` is read, not moved.
  explicit BatchImporter(const ArrowSchema& schema);

  /// As import_schema() gives it.
  const Field& schema() const;

  /// Moves `batch`, also if it throws, and releases it when the last array over its buffers is gone.
  /// Counts are checked here, and contents as they are decoded. The result may have no rows.
  Batch import(ArrowArray* batch) const;

 private:
  std::shared_ptr<const ArrowTable> table_;
};

/// Exports a column that was decoded to the form of `field`. Each node owns its buffers, and any thread may release it.
void export_array(const Column& column, const Field& field, ArrowArray* out);

/// Exports the columns of `schema` as one struct array of `rows` rows.
void export_batch(std::vector<Column> columns, uint64_t rows, const Field& schema, ArrowArray* out);

}  // namespace tailrace
