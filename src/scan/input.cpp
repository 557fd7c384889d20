#include "scan/input.h"

#include "array/operators.h"

namespace tailrace {
namespace {

/// A large batch is cut, so that its parts can be filtered in parallel.
constexpr uint64_t kMostSplitRows = 131'072;

class SequentialCursor final : public SplitCursor {
 public:
  SequentialCursor(std::unique_ptr<BatchPass> pass, std::vector<ColumnPath> columns)
      : pass_(std::move(pass)), columns_(std::move(columns)) {}

  std::optional<InputSplit> next(RowRange wanted) override {
    while (rows_.end <= wanted.begin) {
      batch_ = {};
      if (!pass_) return std::nullopt;
      rows_.end += pass_->skip(wanted.begin - rows_.end);
      rows_.begin = rows_.end;
      std::optional<Batch> batch = pass_->next();
      if (!batch) {
        pass_.reset();
        return std::nullopt;
      }
      batch_ = std::move(*batch);
      rows_ = {rows_.end, rows_.end + batch_.rows};
    }
    InputSplit split{.rows = intersect(wanted, rows_)};
    if (split.rows.empty()) return std::nullopt;
    split.rows.end = split.rows.begin + ceil_div(split.rows.size(), ceil_div(split.rows.size(), kMostSplitRows));
    const RowRange within{split.rows.begin - rows_.begin, split.rows.end - rows_.begin};
    split.columns.reserve(columns_.size());
    for (const ColumnPath& path : columns_) {
      split.columns.push_back(select(project(batch_.columns[path[0]], std::span(path).subspan(1)), within));
      split.stored_bytes += within.size() * std::min(kMiB, fixed_bytes_per_row(*split.columns.back()->type()));
    }
    return split;
  }

 private:
  std::unique_ptr<BatchPass> pass_;  // Null once it has ended.
  std::vector<ColumnPath> columns_;
  Batch batch_;
  RowRange rows_;  // Of batch_.
};

class SequentialInput final : public Input {
 public:
  SequentialInput(Field schema, std::optional<uint64_t> num_rows, StartPass start)
      : schema_(std::move(schema)), num_rows_(num_rows), start_(std::move(start)) {}

  const Field& schema() const override { return schema_; }
  std::optional<uint64_t> num_rows() const override { return num_rows_; }

  std::shared_ptr<const InputScan> scan(InputRequest request) const override {
    return std::make_shared<Scan>(std::static_pointer_cast<const SequentialInput>(shared_from_this()),
                                  std::move(request.columns));
  }

 private:
  class Scan final : public InputScan {
   public:
    Scan(std::shared_ptr<const SequentialInput> input, std::vector<ColumnPath> columns)
        : input_(std::move(input)), columns_(std::move(columns)) {}

    std::unique_ptr<SplitCursor> cursor() const override {
      std::vector<uint32_t> needed;
      needed.reserve(columns_.size());
      for (const ColumnPath& path : columns_) needed.push_back(path[0]);
      std::ranges::sort(needed);
      needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
      return std::make_unique<SequentialCursor>(input_->start_(needed), columns_);
    }

   private:
    std::shared_ptr<const SequentialInput> input_;
    std::vector<ColumnPath> columns_;
  };

  Field schema_;
  std::optional<uint64_t> num_rows_;
  StartPass start_;
};

class MemoryPass final : public BatchPass {
 public:
  explicit MemoryPass(std::shared_ptr<const std::vector<Batch>> batches) : batches_(std::move(batches)) {}

  std::optional<Batch> next() override {
    return next_ < batches_->size() ? std::optional((*batches_)[next_++]) : std::nullopt;
  }

 private:
  std::shared_ptr<const std::vector<Batch>> batches_;
  size_t next_ = 0;
};

}  // namespace

Batch Batch::slice(RowRange range) const {
  Batch part{.rows = range.size(),
             .bytes = rows == 0 ? 0 : static_cast<uint64_t>(Uint128{bytes} * range.size() / rows)};
  part.columns.reserve(columns.size());
  for (const ArrayPtr& column : columns) part.columns.push_back(column ? select(column, range) : nullptr);
  return part;
}

InputPtr sequential_input(Field schema, std::optional<uint64_t> num_rows, StartPass start) {
  return std::make_shared<SequentialInput>(std::move(schema), num_rows, std::move(start));
}

InputPtr memory_input(Field schema, std::vector<Batch> batches) {
  uint64_t rows = 0;
  for (const Batch& batch : batches) rows += batch.rows;
  const auto shared = std::make_shared<const std::vector<Batch>>(std::move(batches));
  return sequential_input(std::move(schema), rows,
                          [shared](const std::vector<uint32_t>&) { return std::make_unique<MemoryPass>(shared); });
}

}  // namespace tailrace
