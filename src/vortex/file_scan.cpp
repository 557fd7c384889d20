// Walks over a Vortex file's splits, leaving out the rows that its statistics rule out.
#include "vortex/file_scan.h"

#include <deque>

#include "base/resources.h"
#include "expr/filter.h"
#include "vortex/layout_reader.h"

namespace tailrace::vortex {
namespace {

/// What each requested column of a split is made of.
using SplitParts = std::vector<LayoutReader::Parts>;

class FileScan final : public InputScan, public std::enable_shared_from_this<FileScan> {
 public:
  FileScan(const std::shared_ptr<const File>& file, InputRequest request)
      : file_(file), request_(std::move(request)), rules_(file->options().split_rules), reader_(file) {
    rules_.most_bytes = std::min(rules_.most_bytes, request_.split_bytes);
  }

  std::unique_ptr<SplitCursor> cursor() const override;

  uint64_t rows() const { return file_->root_layout().rows(); }
  bool prunes() const { return request_.prune != nullptr; }

  uint64_t end_of_split(uint64_t row) const {
    const auto& span_ends = span_ends_.get([&] {
      std::vector<ColumnPath> paths;
      paths.reserve(request_.columns.size());
      for (const ColumnPath& column : request_.columns) {
        const auto path = file_->path_in_root(column);
        paths.emplace_back(path.begin(), path.end());
      }
      return merge_boundaries(collect_boundaries(file_->root_layout(), paths), rules_);
    });
    return split_end(span_ends, row, rules_);
  }

  /// Whether the statistics of the whole file leave any row.
  bool may_match() const {
    return may_match_.get([&] {
      const auto whole_file = [&](size_t column, RowRange) {
        return std::vector<Zone>{{{0, rows()}, file_->statistics(request_.prune->columns()[column])}};
      };
      return !request_.prune->prune({0, rows()}, whole_file).empty();
    });
  }

  std::vector<RowRange> prune(RowRange window) const {
    return request_.prune->prune(window, [&](size_t column, RowRange part) {
      const ColumnPath& path = request_.prune->columns()[column];
      return at_path(path, [&] { return reader_.zones(file_->root_layout(), part, file_->path_in_root(path)); });
    });
  }

  /// `held` is replaced by what the split is made of.
  InputSplit make_split(RowRange range, std::shared_ptr<const SplitParts>& held) const {
    const auto parts = std::make_shared<SplitParts>(request_.columns.size());
    InputSplit split{.rows = range};
    split.columns.reserve(parts->size());
    for (const ColumnPath& path : request_.columns) {
      LayoutReader::Parts& its_parts = (*parts)[split.columns.size()];
      split.columns.push_back(at_path(
          path, [&] { return reader_.array(file_->root_layout(), range, file_->path_in_root(path), its_parts); }));
      split.stored_bytes += its_parts.new_bytes;
    }
    if (file_->footer().file.in_memory()) split.stored_bytes = 0;
    // The next split may be made by this cursor or, when a host reads splits one by one, by another.
    held = range.end < rows() ? parts : nullptr;
    std::shared_ptr<const SplitParts> replaced = held;
    const std::lock_guard lock(mutex_);
    latest_.swap(replaced);
    return split;
  }

 private:
  template <class Action>
  std::invoke_result_t<Action> at_path(const ColumnPath& path, const Action& action) const {
    return at_place([&] { return format("column \"{}\"", field_at(file_->schema(), path).name); }, action);
  }

  std::shared_ptr<const File> file_;
  InputRequest request_;
  SplitRules rules_;
  LayoutReader reader_;
  Lazy<std::vector<uint64_t>> span_ends_;
  Lazy<bool> may_match_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const SplitParts> latest_;
};

class FileCursor final : public SplitCursor {
 public:
  explicit FileCursor(std::shared_ptr<const FileScan> scan) : scan_(std::move(scan)) {}

  std::optional<InputSplit> next(RowRange wanted) override {
    wanted = intersect(wanted, {0, scan_->rows()});
    if (scan_->prunes()) wanted = first_unpruned(wanted);
    if (wanted.empty()) return std::nullopt;
    return scan_->make_split({wanted.begin, std::min(wanted.end, scan_->end_of_split(wanted.begin))}, held_);
  }

 private:
  /// Zone maps are consulted for this many rows at a time, so that a scan which ends early reads few of them.
  static constexpr uint64_t kWindowRows = 4 * kMiB;

  RowRange first_unpruned(RowRange wanted) {
    if (wanted.empty()) return {};
    if (!scan_->may_match()) {
      ++current_counters().splits_pruned;
      return {};
    }
    RowRange found{wanted.end, wanted.end};
    for (uint64_t row = wanted.begin; row < wanted.end; row = pruned_to_) {
      if (row >= pruned_to_) {
        pruned_to_ = std::min(wanted.end, scan_->end_of_split(std::min(wanted.end - 1, row + kWindowRows)));
        const std::vector<RowRange> kept = scan_->prune({row, pruned_to_});
        unpruned_.assign(kept.begin(), kept.end());
      }
      while (!unpruned_.empty() && unpruned_.front().end <= row) unpruned_.pop_front();
      if (unpruned_.empty()) continue;
      found = intersect(unpruned_.front(), wanted);
      break;
    }
    count_pruned({wanted.begin, std::min(found.begin, wanted.end)});
    return found;
  }

  /// Counts the splits that lie wholly in rows which were left out.
  void count_pruned(RowRange skipped) const {
    for (uint64_t row = skipped.begin; row < skipped.end;) {
      const bool starts_split = row == 0 || scan_->end_of_split(row - 1) == row;
      row = scan_->end_of_split(row);
      if (starts_split && row <= skipped.end) ++current_counters().splits_pruned;
    }
  }

  std::shared_ptr<const FileScan> scan_;
  std::shared_ptr<const SplitParts> held_;  // The last split's, so that the next shares what spans both.
  std::deque<RowRange> unpruned_;           // Of the rows before pruned_to_.
  uint64_t pruned_to_ = 0;
};

std::unique_ptr<SplitCursor> FileScan::cursor() const { return std::make_unique<FileCursor>(shared_from_this()); }

}  // namespace

std::shared_ptr<const InputScan> scan_file(const std::shared_ptr<const File>& file, InputRequest request) {
  return std::make_shared<FileScan>(file, std::move(request));
}

}  // namespace tailrace::vortex
