#include "dataset/dataset.h"

#include "dataset/file_scan.h"

namespace tailrace {
namespace {

/// Well below the usual limit on a process's descriptors. Further files are opened again when a scan reaches them.
constexpr size_t kFilesKeptOpen = 128;

bool same_columns(const Field& a, const Field& b) {
  const auto same_form = [](const Field& x, const Field& y) { return x.form == y.form; };
  return same_type(*a.type, *b.type) && std::ranges::equal(a.type->fields, b.type->fields, same_form);
}

class Dataset final : public Table, public std::enable_shared_from_this<Dataset> {
 public:
  Dataset(std::vector<ListedFile> files, OpenFile open, const DatasetOptions& options) : open_(std::move(open)) {
    for (ListedFile& file : files) {
      const InputPtr input = open_(file.path);
      rows_.push_back(input->num_rows());
      if (inputs_.size() < kFilesKeptOpen) inputs_.push_back(input);
      const bool repeats = !files_.empty() && same_columns(files_.back().schema, input->schema());
      auto partitions = partition_values(std::string_view(file.path).substr(file.partitions_from));
      files_.push_back({std::move(file.path), repeats ? files_.back().schema : input->schema(), std::move(partitions)});
    }
    plan_ = plan_table(files_, options);
  }

  const Field& schema() const override { return plan_.schema; }
  size_t fragment_count() const override { return files_.size(); }
  std::optional<uint64_t> known_rows(size_t fragment) const override { return rows_[fragment]; }

  Statistics statistics(const ColumnPath& column) const override {
    const std::optional<ColumnPath> path = files_.size() == 1 ? file(0).comparable_path(column) : std::nullopt;
    return path ? inputs_.front()->statistics(*path) : Statistics();
  }

  std::optional<Statistics> constant(size_t fragment, const ColumnPath& column) const override {
    return file(fragment).constant(column);
  }

  InputPtr open(size_t fragment, Scheduler&) const override {
    if (fragment < inputs_.size()) return in_table(file(fragment), inputs_[fragment]);
    InputPtr input = open_(files_[fragment].path);
    if (!same_type(*input->schema().type, *files_[fragment].schema.type) || input->num_rows() != rows_[fragment]) {
      fail(ErrorCode::kIo, "{} has changed since the table was opened", files_[fragment].path);
    }
    return in_table(file(fragment), std::move(input));
  }

 private:
  TableFile file(size_t index) const { return {plan_, plan_.files[index], files_[index], shared_from_this()}; }

  OpenFile open_;
  std::vector<FileDescription> files_;
  std::vector<std::optional<uint64_t>> rows_;
  std::vector<InputPtr> inputs_;
  TablePlan plan_;
};

}  // namespace

TablePtr open_dataset(std::vector<ListedFile> files, OpenFile open, const DatasetOptions& options) {
  return std::make_shared<Dataset>(std::move(files), std::move(open), options);
}

TablePtr adapt_input(InputPtr input, std::string name, const DatasetOptions& options) {
  const size_t past_folders = name.size();
  return open_dataset(
      {{std::move(name), past_folders}}, [only = std::move(input)](const std::string&) { return only; }, options);
}

}  // namespace tailrace
