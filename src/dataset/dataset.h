// Many files as one table.
#pragma once

#include <atomic>

#include "dataset/table_plan.h"
#include "scan/table.h"
#include "tailrace/expr.h"

namespace tailrace {

/// The rows of some fragments, in their order and in one schema. It holds no file open: that is its FileOpener's
/// choice.
class Dataset final : public Table {
 public:
  Dataset(std::shared_ptr<const FileOpener> files, std::shared_ptr<const TableColumns> columns,
          std::vector<Fragment> fragments, std::vector<FragmentPlan> plans);

  const Field& schema() const override { return columns_->schema; }
  size_t fragment_count() const override { return fragments_.size(); }
  std::optional<uint64_t> known_rows(size_t fragment) const override;
  std::optional<Statistics> constant(size_t fragment, const ColumnPath& column) const override;
  Lease fetch_footer(size_t fragment, Fetcher& fetcher) const override;
  InputPtr open(size_t fragment, Scheduler& scheduler) const override;

  const Fragment& fragment(size_t index) const { return fragments_[index]; }

  /// The columns that a fragment's folders give, outermost first, with their values.
  std::vector<std::pair<std::string, Literal>> keys(size_t fragment) const;

  /// A table of one of the fragments, in the same schema.
  std::shared_ptr<const Dataset> part(size_t fragment) const;

 private:
  static constexpr uint64_t kUnknownRows = UINT64_MAX;

  std::shared_ptr<const FileOpener> files_;
  std::shared_ptr<const TableColumns> columns_;
  std::vector<Fragment> fragments_;
  std::vector<FragmentPlan> plans_;
  mutable std::vector<std::atomic<uint64_t>> rows_;  // Opening a fragment may tell.
};

/// There is at least one fragment, and each has its schema unless the options give one. See plan_table().
std::shared_ptr<const Dataset> open_dataset(std::vector<Fragment> fragments, std::shared_ptr<const FileOpener> files,
                                            const DatasetOptions& options, Scheduler& scheduler);

/// A single input under the options, whose folders mean nothing. `name` is what `filename_column` holds.
TablePtr table_of_one(InputPtr input, std::string name, const DatasetOptions& options, Scheduler& scheduler);

}  // namespace tailrace
