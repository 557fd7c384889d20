// A Vortex file as one scan sees it: its chunks' boundaries, their bytes, their zones and their arrays.
#include "vortex/file_scan.h"

#include "kernels/xxh3.h"
#include "vortex/bloom_probes.h"
#include "vortex/layout_extents.h"
#include "vortex/layout_reader.h"
#include "vortex/splits.h"

namespace tailrace::vortex {
namespace {

/// A lookup mostly holds a few pages of each segment, but may read a filter's column whole. Counting its splits as this
/// much smaller than they are stored lets their few rows share a batch.
constexpr uint64_t kStoredPerLookedUpByte = 8;

struct KeptBoundaries {
  std::vector<ColumnPath> columns;  ///< Other columns may have the same key.
  std::vector<Boundary> boundaries;
};

LookupCache::Key key_of_boundaries(const File& file, std::span<const ColumnPath> columns) {
  uint64_t hash = 0;
  for (const ColumnPath& path : columns) hash = 31 * hash + kernels::xxh3(std::as_bytes(std::span(path)));
  return {file.id(), hash | 1};  // A file's other parts have addresses for keys, which are even.
}

class FileScan final : public InputScan, public std::enable_shared_from_this<FileScan> {
 public:
  FileScan(const std::shared_ptr<const File>& file, InputRequest request)
      : file_(file), columns_(std::move(request.columns)), cache_(std::move(request.cache)), reader_(file, cache_) {}

  std::optional<std::vector<Boundary>> boundaries() const override {
    return cache_ ? kept_boundaries() : find_boundaries();
  }

  const FileBytes* file() const override { return &file_->footer().file; }

  void add_extents(size_t column, const Selection& rows, std::vector<Extent>& extents) const override {
    add_data_extents(*file_, cache_.get(), rows, file_->path_in_root(columns_[column]), extents);
  }

  std::vector<Zone> zones(const ColumnPath& column, RowRange rows, Level level) const override {
    if (level == Level::kFooter) return {{{0, file_->root_layout().rows()}, file_->statistics(column)}};
    return at_path(column, [&] { return reader_.zones(file_->root_layout(), rows, file_->path_in_root(column)); });
  }

  void add_zone_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const override {
    add_zone_map_extents(*file_, cache_.get(), rows, file_->path_in_root(column), extents);
  }

  std::vector<RowRange> may_contain(const ColumnPath& column, std::span<const Scalar> values,
                                    RowRange rows) const override {
    return at_path(column, [&] { return probe_bloom_filters(*file_, cache_, column, values, rows); });
  }

  void add_probe_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const override {
    add_bloom_extents(*file_, cache_.get(), column, rows, extents);
  }

  std::unique_ptr<SplitCursor> cursor() const override;

  /// `held` is replaced by what the split is made of.
  std::optional<InputSplit> make_split(RowRange rows, std::shared_ptr<const LayoutReader::Parts>& held) const {
    const Layout& root = file_->root_layout();
    InputSplit split{.rows = intersect(rows, {0, root.rows()})};
    if (split.rows.empty()) return std::nullopt;
    const auto parts = std::make_shared<LayoutReader::Parts>();
    split.columns.reserve(columns_.size());
    for (const ColumnPath& path : columns_) {
      split.columns.push_back(
          at_path(path, [&] { return reader_.array(root, split.rows, file_->path_in_root(path), *parts); }));
    }
    split.stored_bytes = file()->in_memory() ? 0 : parts->new_bytes;
    if (cache_ && !file()->is_remote()) split.stored_bytes /= kStoredPerLookedUpByte;
    // The next split may be made by this cursor or, when a host reads splits one by one, by another.
    held = split.rows.end < root.rows() ? parts : nullptr;
    std::shared_ptr<const LayoutReader::Parts> replaced = held;
    const std::lock_guard lock(mutex_);
    latest_.swap(replaced);
    return split;
  }

 private:
  std::vector<Boundary> find_boundaries() const {
    std::vector<ColumnPath> paths;
    paths.reserve(columns_.size());
    for (const ColumnPath& column : columns_) {
      const auto path = file_->path_in_root(column);
      paths.emplace_back(path.begin(), path.end());
    }
    return collect_boundaries(file_->root_layout(), paths);
  }

  /// Finding them visits every chunk of every column, which in a large file takes longer than reading a row.
  std::vector<Boundary> kept_boundaries() const {
    const LookupCache::Slot slot(cache_, key_of_boundaries(*file_, columns_));
    const LookupCache::Visit visit(slot);
    const auto& kept = visit.part<KeptBoundaries>([&] {
      KeptBoundaries found{columns_, find_boundaries()};
      visit.add_heap_bytes(found.boundaries.capacity() * sizeof(Boundary) + columns_.size() * 2 * sizeof(ColumnPath));
      return found;
    });
    return kept.columns == columns_ ? kept.boundaries : find_boundaries();
  }

  template <class Action>
  std::invoke_result_t<Action> at_path(const ColumnPath& path, const Action& action) const {
    return at_place([&] { return format("column \"{}\"", field_at(file_->schema(), path).name); }, action);
  }

  std::shared_ptr<const File> file_;
  std::vector<ColumnPath> columns_;
  std::shared_ptr<LookupCache> cache_;
  LayoutReader reader_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const LayoutReader::Parts> latest_;
};

class FileCursor final : public SplitCursor {
 public:
  explicit FileCursor(std::shared_ptr<const FileScan> scan) : scan_(std::move(scan)) {}

  std::optional<InputSplit> next(RowRange wanted) override { return scan_->make_split(wanted, held_); }

 private:
  std::shared_ptr<const FileScan> scan_;
  std::shared_ptr<const LayoutReader::Parts> held_;  // The last split's, so that the next shares what spans both.
};

std::unique_ptr<SplitCursor> FileScan::cursor() const { return std::make_unique<FileCursor>(shared_from_this()); }

}  // namespace

std::shared_ptr<const InputScan> scan_file(const std::shared_ptr<const File>& file, InputRequest request) {
  return std::make_shared<FileScan>(file, std::move(request));
}

}  // namespace tailrace::vortex
