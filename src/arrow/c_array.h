// Arrays to and from Arrow's C Data interface. Neither direction copies values.
#pragma once

#include <memory>

#include "array/column.h"
#include "scan/input.h"
#include "tailrace/arrow_abi.h"

namespace tailrace {

/// Takes in the batches of one schema. Thread-safe; copies share their state.
///
/// Batches that bring the same dictionary share its decoded entries. To recognise one by its addresses, the importer
/// keeps the batch that first brought it, until another dictionary takes its place.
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
  class State;
  std::shared_ptr<State> state_;
};

/// Exports a column that was decoded to the form of `field`. Each node owns its buffers, and any thread may release it.
/// A batch is a struct column, whose field is the schema.
void export_array(const Column& column, const Field& field, ArrowArray* out);

}  // namespace tailrace
