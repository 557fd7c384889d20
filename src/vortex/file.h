#pragma once

#include <memory>

#include "scan/input.h"
#include "vortex/bloom_directory.h"
#include "vortex/checksums.h"
#include "vortex/file_schema.h"
#include "vortex/footer.h"
#include "vortex/layout.h"
#include "vortex/splits.h"

namespace tailrace::vortex {

struct OpenOptions {
  /// Tests all that is read against the checksums that Tailrace's writer stores, if the file has them.
  bool verify_checksums = true;

  /// If present, files with the same schema share it, and only the first parses it.
  std::shared_ptr<LastSchema> last_schema = nullptr;

  /// Only tests and benchmarks change these.
  SplitRules split_rules = {};
};

/// An open Vortex file.
class File final : public Input {
 public:
  /// Reads the footer only, so damage inside a column surfaces when a scan reaches it.
  static std::shared_ptr<const File> open(FileBytes bytes, const OpenOptions& options = {});
  File(FileBytes bytes, const OpenOptions& options);

  const Field& schema() const override { return schema_->table; }
  std::optional<uint64_t> num_rows() const override { return root_->rows(); }
  Statistics statistics(const ColumnPath& path) const override;
  std::shared_ptr<const InputScan> scan(InputRequest request) const override;

  const OpenOptions& options() const { return options_; }
  const Footer& footer() const { return footer_; }
  const Layout& root_layout() const { return *root_; }

  /// Whether the file has checksums and they are tested. All but the segments have been.
  bool tests_checksums() const { return checksums_ != nullptr; }

  /// Stands for this opening of the file in a LookupCache.
  uint64_t id() const { return id_; }

  StoredBytes open_segment(uint32_t id, Reading reading) const;

  /// The bytes that reading all of a segment takes: the segment, and its checksums if they are tested.
  Extent extent_to_read(Extent segment) const;

  /// The columns that have Bloom filters. Throws kCorrupt if their directory is damaged.
  const std::vector<BloomColumn>& bloom_columns() const;

  /// The path within the root layout's type to a column of the schema. A root that is no struct is the one column.
  std::span<const uint32_t> path_in_root(const ColumnPath& path) const;

 private:
  uint64_t id_;
  OpenOptions options_;
  Footer footer_;
  std::unique_ptr<const Checksums> checksums_;
  std::shared_ptr<const FileSchema> schema_;
  std::unique_ptr<const Layout> root_;
  Lazy<std::vector<BloomColumn>> bloom_columns_;
};

}  // namespace tailrace::vortex
