// A Parquet file as an input.
#pragma once

#include "parquet/read/footer.h"
#include "parquet/read/schema.h"
#include "scan/input.h"

namespace tailrace::parquet::read {

struct OpenOptions {
  /// Whether each page that has a CRC is tested against it when it is read.
  bool verify_checksums = true;
  /// The types that the user wants for top-level columns. INT96 timestamps are read in the units of these.
  std::vector<std::pair<std::string, TypePtr>> types;
};

class File final : public Input {
 public:
  /// Reads the footer alone, unless INT96 timestamps have to be looked at to find a unit that holds them.
  /// Its errors start with the file's name.
  static std::shared_ptr<const File> open(FileBytes bytes, const OpenOptions& options = {});

  /// Without the search for a unit that open() makes.
  File(Footer footer, const OpenOptions& options, TimeUnit int96_unit);

  const Field& schema() const override { return schema_.root.field; }
  std::optional<uint64_t> num_rows() const override { return footer_.rows(); }
  Statistics statistics(const ColumnPath& path) const override;
  std::shared_ptr<const InputScan> scan(InputRequest request) const override;

  const Footer& footer() const { return footer_; }
  const Schema& tree() const { return schema_; }
  std::span<const Leaf> leaves() const { return schema_.leaves; }
  bool verifies_checksums() const { return verifies_checksums_; }

  /// Footer::chunk(), with the place in its errors.
  ChunkMetadata chunk(size_t group, uint32_t leaf) const;

  /// Such as "row group 2". It also names a leaf that is not the column itself.
  std::string place_of(size_t group, uint32_t leaf) const;

 private:
  Footer footer_;
  Schema schema_;
  bool verifies_checksums_;
};

}  // namespace tailrace::parquet::read
