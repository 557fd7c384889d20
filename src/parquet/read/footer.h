// The end of a Parquet file, which describes the rest.
#pragma once

#include <array>
#include <vector>

#include "base/file_bytes.h"
#include "base/row_range.h"
#include "parquet/read/metadata.h"

namespace tailrace::parquet::read {

/// Opening reads this many of a file's last bytes, and goes back for more only if the footer is longer.
constexpr uint64_t kTailBytes = 64 * kKiB;

/// The program that wrote a file, which tells what faults to expect.
class Writer {
 public:
  /// Such as "parquet-mr version 1.8.2 (build c652278)".
  explicit Writer(std::string_view created_by = {});

  bool is(std::string_view name) const { return name_ == name; }

  /// Whether it is `name`, in a release before this one or in one that it does not give.
  bool is_before(std::string_view name, unsigned major, unsigned minor = 0, unsigned patch = 0) const;

 private:
  std::string_view name_;
  std::array<unsigned, 3> version_{};
};

/// How a leaf's bounds compare: the members of the union ColumnOrder.
enum class ColumnOrder : uint8_t { kUnknown, kOfType, kTotalOfFloats };

/// Immutable, and copies share its bytes. Only the schema is parsed at first. The chunks' metadata, which is nearly all
/// of a wide footer, is skipped, and each is parsed when it is asked for.
class Footer {
 public:
  /// Throws kCorrupt unless the file is Parquet, and kUnsupported if its footer is encrypted.
  explicit Footer(FileBytes file);

  const FileBytes& file() const { return file_; }
  const Writer& writer() const { return writer_; }
  const Metadata& key_values() const { return key_values_; }

  /// Depth first.
  std::span<const SchemaElement> schema() const { return schema_; }

  /// Throws kCorrupt unless each row group has a chunk for each leaf.
  void expect_leaves(size_t count) const;

  uint64_t rows() const { return group_ends_.empty() ? 0 : group_ends_.back(); }
  size_t group_count() const { return group_ends_.size(); }
  RowRange group_rows(size_t group) const { return {group == 0 ? 0 : group_ends_[group - 1], group_ends_[group]}; }

  /// The row group that has `row`, or group_count() if none does.
  size_t group_of(uint64_t row) const;

  /// Calls `visit(group, its rows)` for each row group that has any of `rows`.
  template <class Visit>
  void for_each_group(RowRange rows, const Visit& visit) const {
    for (uint64_t row = rows.begin; row < std::min(rows.end, this->rows());) {
      const size_t group = group_of(row);
      visit(group, group_rows(group));
      row = group_ends_[group];
    }
  }

  /// Its pages have been checked to lie within the file. An index or a Bloom filter that does not is left out.
  ChunkMetadata chunk(size_t group, size_t leaf) const;

  ColumnOrder column_order(size_t leaf) const { return leaf < orders_.size() ? orders_[leaf] : ColumnOrder::kUnknown; }

  /// Where the footer starts, and so all else ends.
  uint64_t offset() const { return offset_; }

  /// Whether the bytes were read with the footer, so that read() needs no request for them.
  bool holds(const Extent& extent) const { return extent.offset >= file_.size() - tail_.size(); }
  Buffer read(const Extent& extent) const;

 private:
  void parse();
  void parse_row_group(ThriftReader& in);

  FileBytes file_;
  Buffer tail_;
  Buffer bytes_;
  uint64_t offset_ = 0;
  Writer writer_;
  Metadata key_values_;
  std::vector<SchemaElement> schema_;
  std::vector<ColumnOrder> orders_;
  std::vector<uint64_t> group_ends_;
  std::vector<uint32_t> chunk_starts_;  // Within bytes_, group after group.
  size_t chunks_per_group_ = 0;
};

}  // namespace tailrace::parquet::read
