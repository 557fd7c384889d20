#include "dataset/dataset.h"

#include <mutex>

#include "base/limits.h"
#include "base/resources.h"
#include "dataset/file_scan.h"

namespace tailrace {
namespace {

/// Well below the usual limit on a process's descriptors. Further files are opened again when a scan reaches them.
constexpr size_t kFilesKeptOpen = 128;

uint64_t count_rows(const Input& input) {
  if (const std::optional<uint64_t> rows = input.num_rows()) return *rows;
  const std::shared_ptr<const InputScan> scan = input.scan({});
  const std::unique_ptr<SplitCursor> cursor = scan->cursor();
  uint64_t rows = 0;
  while (const std::optional<InputSplit> split = cursor->next({rows, kAllRows.end})) rows = split->rows.end;
  return rows;
}

bool same_columns(const Field& a, const Field& b) {
  const auto same_form = [](const Field& x, const Field& y) { return x.form == y.form; };
  return same_type(*a.type, *b.type) && std::ranges::equal(a.type->fields, b.type->fields, same_form);
}

class Dataset final : public Input {
 public:
  Dataset(std::vector<ListedFile> files, OpenFile open, const DatasetOptions& options) : open_(std::move(open)) {
    for (ListedFile& file : files) {
      const InputPtr input = open_(file.path);
      // Only the last file can do without a length, since no rows are numbered after it.
      add_rows(&file == &files.back() ? input->num_rows() : count_rows(*input));
      if (inputs_.size() < kFilesKeptOpen) inputs_.push_back(input);
      const bool repeats = !files_.empty() && same_columns(files_.back().schema, input->schema());
      auto partitions = partition_values(std::string_view(file.path).substr(file.partitions_from));
      files_.push_back({std::move(file.path), repeats ? files_.back().schema : input->schema(), std::move(partitions)});
    }
    plan_ = plan_table(files_, options);
  }

  const Field& schema() const override { return plan_.schema; }

  std::optional<uint64_t> num_rows() const override {
    return ends_.back() == kAllRows.end ? std::nullopt : std::optional(ends_.back());
  }

  Statistics statistics(const ColumnPath& column) const override {
    const std::optional<ColumnPath> path = files_.size() == 1 ? file(0).comparable_path(column) : std::nullopt;
    return path ? inputs_.front()->statistics(*path) : Statistics();
  }

  std::shared_ptr<const InputScan> scan(InputRequest request) const override;

  size_t file_count() const { return files_.size(); }
  TableFile file(size_t index) const { return {plan_, plan_.files[index], files_[index]}; }
  RowRange rows_of(size_t index) const { return {index == 0 ? 0 : ends_[index - 1], ends_[index]}; }

  /// file_count() if the row is past the end.
  size_t file_at(uint64_t row) const { return std::ranges::upper_bound(ends_, row) - ends_.begin(); }

  InputPtr input(size_t index) const {
    if (index < inputs_.size()) return inputs_[index];
    InputPtr input = open_(files_[index].path);
    const uint64_t rows = rows_of(index).size();
    if (!same_type(*input->schema().type, *files_[index].schema.type) || input->num_rows().value_or(rows) != rows) {
      fail(ErrorCode::kIo, "{} has changed since the table was opened", files_[index].path);
    }
    return input;
  }

 private:
  void add_rows(std::optional<uint64_t> rows) {
    const uint64_t start = ends_.empty() ? 0 : ends_.back();
    if (rows > limits::kRows - start) fail(ErrorCode::kLimit, "the files have over {} rows", limits::kRows);
    ends_.push_back(rows ? start + *rows : kAllRows.end);
  }

  OpenFile open_;
  std::vector<FileDescription> files_;
  std::vector<uint64_t> ends_;
  std::vector<InputPtr> inputs_;
  TablePlan plan_;
};

class DatasetScan final : public InputScan, public std::enable_shared_from_this<DatasetScan> {
 public:
  DatasetScan(std::shared_ptr<const Dataset> dataset, InputRequest request)
      : dataset_(std::move(dataset)), request_(std::move(request)) {}

  std::unique_ptr<SplitCursor> cursor() const override;

  const Dataset& dataset() const { return *dataset_; }

  /// Null if the filter rules the file out, which is then not even opened.
  std::shared_ptr<const InputScan> scan_of(size_t index) const {
    const TableFile file = dataset_->file(index);
    if (request_.prune && file.is_ruled_out(*request_.prune, dataset_->rows_of(index).size())) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (!latest_ || latest_index_ != index) {
      latest_ = scan_file(file, *dataset_->input(index), request_);
      latest_index_ = index;
    }
    return latest_;
  }

 private:
  std::shared_ptr<const Dataset> dataset_;
  InputRequest request_;

  // Cursors mostly come to the same file one after another, and then share its dictionaries and zone maps.
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const InputScan> latest_;
  mutable size_t latest_index_ = 0;
};

class DatasetCursor final : public SplitCursor {
 public:
  explicit DatasetCursor(std::shared_ptr<const DatasetScan> scan) : scan_(std::move(scan)) {}

  std::optional<InputSplit> next(RowRange wanted) override {
    const Dataset& dataset = scan_->dataset();
    while (!wanted.empty()) {
      const size_t index = dataset.file_at(wanted.begin);
      if (index == dataset.file_count()) break;
      const RowRange rows = dataset.rows_of(index);
      if (index != index_) enter(index);
      const RowRange own{wanted.begin - rows.begin, std::min(wanted.end, rows.end) - rows.begin};
      if (std::optional<InputSplit> split = cursor_ ? cursor_->next(own) : std::nullopt) {
        split->rows = {split->rows.begin + rows.begin, split->rows.end + rows.begin};
        return split;
      }
      wanted.begin = rows.end;
    }
    return std::nullopt;
  }

 private:
  void enter(size_t index) {
    cursor_.reset();
    file_scan_ = scan_->scan_of(index);
    index_ = index;
    if (file_scan_) {
      cursor_ = file_scan_->cursor();
    } else {
      ++current_counters().splits_pruned;
    }
  }

  std::shared_ptr<const DatasetScan> scan_;
  std::optional<size_t> index_;
  std::shared_ptr<const InputScan> file_scan_;
  std::unique_ptr<SplitCursor> cursor_;
};

std::shared_ptr<const InputScan> Dataset::scan(InputRequest request) const {
  return std::make_shared<DatasetScan>(std::static_pointer_cast<const Dataset>(shared_from_this()), std::move(request));
}

std::unique_ptr<SplitCursor> DatasetScan::cursor() const { return std::make_unique<DatasetCursor>(shared_from_this()); }

}  // namespace

InputPtr open_dataset(std::vector<ListedFile> files, OpenFile open, const DatasetOptions& options) {
  return std::make_shared<Dataset>(std::move(files), std::move(open), options);
}

InputPtr adapt_input(InputPtr input, std::string name, const DatasetOptions& options) {
  const size_t past_folders = name.size();
  return open_dataset(
      {{std::move(name), past_folders}}, [only = std::move(input)](const std::string&) { return only; }, options);
}

}  // namespace tailrace
