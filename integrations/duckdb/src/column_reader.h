#pragma once

#include "api/engine_run.h"
#include "backoff.h"
#include "pushdown.h"
#include "vectors.h"

namespace tailrace::duck {

/// Gives one column of each split as vectors: constants, dictionaries of strings, and otherwise flat ones.
/// Used by one thread at a time.
class ColumnReader {
 public:
  /// `column` and `file_names` must outlive it.
  ColumnReader(ClientContext& client, const ScanColumn& column, const std::vector<std::string>& file_names);

  /// Forgets what it has decoded. Called whenever the positions of a split have come to mean other rows.
  void restart();

  /// Each read begins where the last ended, and all but the last of a split fill a vector. `out` is fresh.
  void read(const EngineSplit& split, idx_t begin, idx_t count, duckdb::Vector& out);

 private:
  void generate(const EngineSplit& split, idx_t begin, idx_t count, duckdb::Vector& out) const;
  void read_stored(const EngineSplit& split, idx_t begin, idx_t count, duckdb::Vector& out);
  void decode_next(const EngineSplit& split, idx_t begin);
  bool find_codes(const EngineSplit& split, idx_t begin);
  void import_dictionary();

  ClientContext& client_;
  const ScanColumn& column_;
  const std::vector<std::string>& file_names_;
  VectorImporter importer_;
  std::optional<ScratchVector> before_cast_;

  // The positions that have been decoded, and as which one of the three.
  idx_t begin_ = 0;
  idx_t end_ = 0;
  SharedArrow flat_;
  std::optional<Value> constant_;
  std::optional<EngineCodes> coded_;

  bool has_read_ = false;
  bool has_sought_codes_ = false;  // Since restart().
  Backoff constant_search_;

  // It is kept from split to split, since DuckDB keeps what it works out for a dictionary only while that is the same.
  uint64_t dictionary_id_ = 0;
  duckdb::buffer_ptr<duckdb::DictionaryEntry> dictionary_;
};

}  // namespace tailrace::duck
