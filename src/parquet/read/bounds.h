// From stored statistics to those that can be trusted. parquet/bounds.h finds them for the writer.
#pragma once

#include "parquet/read/footer.h"
#include "parquet/read/schema.h"
#include "types/statistics.h"

namespace tailrace::parquet::read {

/// Reads the statistics of one leaf that lies in no list. It keeps only what the leaf's order and the file's writer
/// make safe, and what is plausible.
class StatisticsReader {
 public:
  /// The leaf must outlive it.
  StatisticsReader(const Leaf& leaf, ColumnOrder order, const Writer& writer);

  Statistics of_chunk(const StoredStatistics& stored, uint64_t rows) const;
  Statistics of_page(const PageStatistics& page, uint64_t rows) const;

 private:
  Statistics counts(const StoredStatistics& stored, uint64_t rows) const;
  void set_bounds(std::optional<std::string_view> min, std::optional<std::string_view> max, Statistics& found) const;
  Scalar value_of(std::string_view bytes) const;

  const Leaf& leaf_;
  bool trusts_bounds_;
  bool trusts_signed_bounds_;
  bool trusts_null_counts_;
};

}  // namespace tailrace::parquet::read
