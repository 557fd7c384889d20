// Decoded values as DuckDB's vectors, which borrow their buffers.
#pragma once

#include "table.h"

namespace tailrace::duck {

using SharedArrow = duckdb::shared_ptr<duckdb::ArrowArrayWrapper>;

/// Moves `array`.
SharedArrow share_arrow(ArrowArray* array);

/// Makes vectors of one stored column, in its imported type. Used by one thread at a time.
class VectorImporter {
 public:
  /// `column` must outlive it.
  VectorImporter(ClientContext& client, const QueryColumn& column) : column_(column), state_(client) {}

  /// `out` is flat, has no nulls yet, and has room for the rows.
  void import(const SharedArrow& values, idx_t begin, idx_t count, duckdb::Vector& out);

 private:
  const QueryColumn& column_;
  duckdb::ArrowArrayScanState state_;
};

/// One vector that is filled again and again.
class ScratchVector {
 public:
  ScratchVector(ClientContext& client, const LogicalType& type) { chunk_.Initialize(client, {type}); }

  /// Flat and empty, as it was at first.
  duckdb::Vector& fresh() {
    chunk_.Reset();
    return chunk_.data[0];
  }

 private:
  duckdb::DataChunk chunk_;
};

}  // namespace tailrace::duck
