// What a Parquet file records about its rows, as the scan asks for it.
#pragma once

#include "parquet/read/chunk_bytes.h"
#include "parquet/read/file.h"

namespace tailrace::parquet::read {

/// The base of a file's scan. Zones of the footer are row groups, and those of the index are pages.
class FileZones : public InputScan {
 public:
  explicit FileZones(std::shared_ptr<const File> file)
      : file_(std::move(file)), indexes_(std::make_shared<OffsetIndexes>(file_->footer())) {}

  std::vector<Zone> zones(const ColumnPath& column, RowRange rows, Level level) const final;
  void add_zone_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const final;
  std::vector<RowRange> may_contain(const ColumnPath& column, std::span<const Scalar> values,
                                    RowRange rows) const final;
  void add_probe_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const final;

 protected:
  const std::shared_ptr<const File>& parquet_file() const { return file_; }
  const std::shared_ptr<const OffsetIndexes>& offset_indexes() const { return indexes_; }

 private:
  std::shared_ptr<const File> file_;
  std::shared_ptr<const OffsetIndexes> indexes_;
};

/// Those of all the row groups together.
Statistics whole_statistics(const File& file, const ColumnPath& column);

}  // namespace tailrace::parquet::read
