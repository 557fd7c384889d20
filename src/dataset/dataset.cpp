#include "dataset/dataset.h"

#include "dataset/fragment_input.h"
#include "dataset/partition_keys.h"
#include "expr/literal_array.h"

namespace tailrace {
namespace {

/// For an input that may not be possible to open again.
class AlreadyOpen final : public FileOpener {
 public:
  explicit AlreadyOpen(InputPtr input) : input_(std::move(input)) {}

  Lease fetch_footer(size_t, Fetcher&) const override { return nullptr; }
  InputPtr open(size_t, Scheduler&) const override { return input_; }

 private:
  InputPtr input_;
};

/// A file system compares versions. This is for one that has none, where a file must at least still fit its plan.
void check_same_file(const Fragment& fragment, const Input& input) {
  const TypePtr& type = input.schema().type;
  const bool has_same_schema = type == fragment.schema->type || same_type(*type, *fragment.schema->type);
  if (!has_same_schema || (fragment.rows && input.num_rows() != fragment.rows)) {
    fail(ErrorCode::kIo, "{} has changed since the table was opened", fragment.path);
  }
}

}  // namespace

Dataset::Dataset(std::shared_ptr<const FileOpener> files, std::shared_ptr<const TableColumns> columns,
                 std::vector<Fragment> fragments, std::vector<FragmentPlan> plans)
    : files_(std::move(files)),
      columns_(std::move(columns)),
      fragments_(std::move(fragments)),
      plans_(std::move(plans)),
      rows_(fragments_.size()) {
  for (size_t i = 0; i < fragments_.size(); ++i) rows_[i] = fragments_[i].rows.value_or(kUnknownRows);
}

std::optional<uint64_t> Dataset::known_rows(size_t fragment) const {
  const uint64_t rows = rows_[fragment];
  return rows == kUnknownRows ? std::nullopt : std::optional(rows);
}

std::optional<Statistics> Dataset::constant(size_t fragment, const ColumnPath& column) const {
  const std::optional<KeyValue> value = known_value(*columns_, plans_[fragment], fragments_[fragment].path, column[0]);
  return value ? std::optional(value->statistics) : std::nullopt;
}

Lease Dataset::fetch_footer(size_t fragment, Fetcher& fetcher) const {
  return files_->fetch_footer(fragments_[fragment].file, fetcher);
}

InputPtr Dataset::open(size_t fragment, Scheduler& scheduler) const {
  const Fragment& known = fragments_[fragment];
  InputPtr input = files_->open(known.file, scheduler);
  FragmentPlan plan = plans_[fragment];
  if (plan.positions) {
    check_same_file(known, *input);
  } else {
    plan.positions =
        std::make_shared<const ColumnPositions>(match_to_schema(*columns_, plan, known.path, *input, scheduler));
    rows_[fragment] = input->num_rows().value_or(kUnknownRows);
  }
  return fragment_input(columns_, std::move(plan), known.path, std::move(input));
}

std::vector<std::pair<std::string, Literal>> Dataset::keys(size_t fragment) const {
  std::vector<std::pair<std::string, Literal>> keys;
  for (const auto& [column, value] : plans_[fragment].keys) {
    keys.emplace_back(schema().type->fields[column].name, literal_at(*value->row, 0));
  }
  return keys;
}

std::shared_ptr<const Dataset> Dataset::part(size_t fragment) const {
  std::vector only{fragments_[fragment]};
  only.front().rows = known_rows(fragment);
  return std::make_shared<const Dataset>(files_, columns_, std::move(only), std::vector{plans_[fragment]});
}

std::shared_ptr<const Dataset> open_dataset(std::vector<Fragment> fragments, std::shared_ptr<const FileOpener> files,
                                            const DatasetOptions& options, Scheduler& scheduler) {
  TablePlan plan = plan_table(fragments, options, *files, scheduler);
  auto columns = std::make_shared<const TableColumns>(std::move(plan.columns));
  return std::make_shared<const Dataset>(std::move(files), std::move(columns), std::move(fragments),
                                         std::move(plan.fragments));
}

TablePtr table_of_one(InputPtr input, std::string name, const DatasetOptions& options, Scheduler& scheduler) {
  const Field& schema = input->schema();
  const bool records_keys =
      std::ranges::any_of(schema.metadata, [](const auto& entry) { return entry.first == kPartitionKeysKey; });
  if (!records_keys && !options.schema && options.types.empty() && options.filename_column.empty()) {
    return single_fragment(std::move(input));
  }
  Fragment only{.path = std::move(name), .schema = std::make_shared<const Field>(schema), .rows = input->num_rows()};
  return open_dataset({std::move(only)}, std::make_shared<AlreadyOpen>(std::move(input)), options, scheduler);
}

}  // namespace tailrace
