// A Parquet file as one scan sees it: where its splits end, which bytes they need, and their arrays.
#include "parquet/read/file_scan.h"

#include "base/damage.h"
#include "parquet/read/column.h"
#include "parquet/read/zones.h"

namespace tailrace::parquet::read {
namespace {

/// A split keeps its inflated pages until it is done. About this many bytes of them stay in the CPU's last cache.
constexpr uint64_t kUsualSplitBytes = 4 * kMiB;

/// However much a footer claims, a row group is cut no finer than this.
constexpr uint64_t kLeastStoredBytesPerSplit = 16;

/// A requested column: the node that holds it, and the rest of its path if that leads into a variant.
struct RequestedColumn {
  const Node* node;
  Field field;
  ColumnPath rest;
};

RequestedColumn find_column(const File& file, ColumnPath path) {
  ColumnPath rest;
  for (; file.tree().find(path) == nullptr; path.pop_back()) rest.insert(rest.begin(), path.back());
  return {file.tree().find(path), field_at(file.schema(), path), std::move(rest)};
}

/// What the footer says of the requested columns in one row group.
struct GroupSize {
  uint64_t stored_bytes = 0;
  uint64_t inflated_bytes = 0;
  bool is_indexed = true;
};

class ParquetScan final : public FileZones, public std::enable_shared_from_this<ParquetScan> {
 public:
  ParquetScan(std::shared_ptr<const File> file, const InputRequest& request)
      : FileZones(std::move(file)), split_bytes_(std::clamp<uint64_t>(request.split_bytes, 1, kUsualSplitBytes)) {
    columns_.reserve(request.columns.size());
    for (const ColumnPath& path : request.columns) columns_.push_back(find_column(*parquet_file(), path));
  }

  const Footer& footer() const { return parquet_file()->footer(); }
  const FileBytes* file() const override { return &footer().file(); }

  /// Pages end at other rows in each column, and only their indexes would tell where. So soft boundaries just cut a row
  /// group into parts of equal size, and a page that lies across one serves both sides.
  std::optional<std::vector<Boundary>> boundaries() const override {
    std::vector<Boundary> found;
    footer().for_each_group(kAllRows, [&](size_t group, RowRange rows) {
      const GroupSize size = size_of(group);
      const uint64_t most_parts = std::clamp<uint64_t>(size.stored_bytes / kLeastStoredBytesPerSplit, 1, rows.size());
      const uint64_t parts = std::clamp<uint64_t>(ceil_div(size.inflated_bytes, split_bytes_), 1, most_parts);
      for (uint64_t part = 1; part <= parts; ++part) {
        const auto end = static_cast<uint64_t>(rows.begin + Uint128{rows.size()} * part / parts);
        found.push_back({.row = end, .bytes = size.inflated_bytes / parts, .hard = part == parts});
      }
      found.back().divisible = size.is_indexed;
    });
    return found;
  }

  void add_extents(size_t column, const Selection& rows, std::vector<Extent>& extents) const override {
    const Node& node = *columns_[column].node;
    footer().for_each_group(rows.bounds(), [&](size_t number, RowRange group_rows) {
      const std::shared_ptr<RowGroup> group = row_group(number);
      const Selection within = rows.within(group_rows).minus(group_rows.begin);
      for (uint32_t i = 0; i < node.leaf_count; ++i) {
        unless_damaged([&] { group->chunk(node.first_leaf + i).add_extents(within, extents); });
      }
    });
  }

  std::unique_ptr<SplitCursor> cursor() const override;

  /// The one that other splits use, if any still does.
  std::shared_ptr<RowGroup> row_group(size_t number) const {
    const std::lock_guard lock(mutex_);
    std::erase_if(groups_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<RowGroup> group = groups_[number].lock();
    if (!group) groups_[number] = group = std::make_shared<RowGroup>(parquet_file(), number, offset_indexes());
    return group;
  }

  /// A host may read each split with a cursor of its own, so the dictionaries of an unfinished row group are kept here.
  void keep_unfinished(std::shared_ptr<RowGroup> group) const {
    const std::lock_guard lock(mutex_);
    unfinished_.swap(group);
  }

  std::vector<ArrayPtr> arrays(const std::shared_ptr<const ClaimedRows>& rows, RowRange in_file) const {
    const Schema& tree = parquet_file()->tree();
    std::vector<ArrayPtr> found;
    found.reserve(columns_.size());
    for (const RequestedColumn& column : columns_) {
      if (tree.range_index && column.node == &tree.root.children.back()) {
        found.push_back(tree.range_index->values(in_file));
        continue;
      }
      ArrayPtr array = at_column(column.field.name, [&] { return column_of(rows, *column.node, column.field.type); });
      found.push_back(project(std::move(array), column.rest));
    }
    return found;
  }

  /// A chunk whose metadata is damaged counts as empty, so that it fails only when its rows are read.
  GroupSize size_of(size_t group) const {
    GroupSize size;
    for (const RequestedColumn& column : columns_) {
      for (uint32_t i = 0; i < column.node->leaf_count; ++i) {
        unless_damaged([&] {
          const ChunkMetadata chunk = footer().chunk(group, column.node->first_leaf + i);
          // Levels take a few bits for each entry once they are read, however small their runs are.
          size.inflated_bytes = saturating_add(size.inflated_bytes, std::max(chunk.inflated_bytes, chunk.entries / 2));
          size.stored_bytes += chunk.pages.length;
          size.is_indexed = size.is_indexed && chunk.offset_index.length > 0;
        });
      }
    }
    return size;
  }

 private:
  uint64_t split_bytes_;
  std::vector<RequestedColumn> columns_;
  mutable std::mutex mutex_;
  mutable std::map<size_t, std::weak_ptr<RowGroup>> groups_;
  mutable std::shared_ptr<RowGroup> unfinished_;
};

class ParquetCursor final : public SplitCursor {
 public:
  explicit ParquetCursor(std::shared_ptr<const ParquetScan> scan) : scan_(std::move(scan)) {}

  std::optional<InputSplit> next(RowRange wanted) override {
    const Footer& footer = scan_->footer();
    if (wanted.empty() || wanted.begin >= footer.rows()) return std::nullopt;
    const size_t number = footer.group_of(wanted.begin);
    const RowRange group_rows = footer.group_rows(number);
    const RowRange rows = intersect(wanted, group_rows);
    if (!following_ || following_->group().number() != number) group_bytes_ = scan_->size_of(number).inflated_bytes;

    const std::shared_ptr<RowGroup> group = scan_->row_group(number);
    const RowRange within{rows.begin - group_rows.begin, rows.end - group_rows.begin};
    const auto claimed = std::make_shared<const ClaimedRows>(group, within);
    const bool is_last = rows.end == group_rows.end;
    following_ = is_last ? nullptr : std::make_unique<ClaimedRows>(group, RowRange{within.end, within.end + 1});
    scan_->keep_unfinished(is_last ? nullptr : group);
    return InputSplit{.rows = rows,
                      .columns = scan_->arrays(claimed, rows),
                      .stored_bytes = static_cast<uint64_t>(Uint128{group_bytes_} * rows.size() / group_rows.size())};
  }

 private:
  std::shared_ptr<const ParquetScan> scan_;
  /// The row after the last split. A page that goes on past that split is thereby kept for the next.
  std::unique_ptr<ClaimedRows> following_;
  uint64_t group_bytes_ = 0;
};

std::unique_ptr<SplitCursor> ParquetScan::cursor() const { return std::make_unique<ParquetCursor>(shared_from_this()); }

}  // namespace

std::shared_ptr<const InputScan> scan_file(std::shared_ptr<const File> file, const InputRequest& request) {
  return std::make_shared<ParquetScan>(std::move(file), request);
}

}  // namespace tailrace::parquet::read
