#include "arrow/skipping_input.h"

namespace tailrace {
namespace {

/// A sequential cursor, which is given one batch without columns in place of all those that it would drop unseen.
class SkippingCursor final : public SplitCursor {
 public:
  SkippingCursor(const Field& schema, const StartSkippingBatches& start, const InputRequest& request) {
    const auto start_batches = [&](const std::vector<uint32_t>& columns) -> NextBatch {
      batches_ = start(columns);
      return [this] { return next_batch(); };
    };
    cursor_ = sequential_input(schema, std::nullopt, start_batches)->scan(request)->cursor();
  }

  std::optional<InputSplit> next(RowRange wanted) override {
    wanted_row_ = wanted.begin;
    return cursor_->next(wanted);
  }

 private:
  std::optional<Batch> next_batch() {
    const uint64_t skipped = batches_->skip(wanted_row_ - next_row_);
    std::optional<Batch> batch = skipped > 0 ? Batch{.rows = skipped} : batches_->next();
    if (batch) next_row_ += batch->rows;
    return batch;
  }

  std::unique_ptr<SkippingBatches> batches_;
  uint64_t next_row_ = 0;
  uint64_t wanted_row_ = 0;
  std::unique_ptr<SplitCursor> cursor_;
};

class SkippingInput final : public Input {
 public:
  SkippingInput(Field schema, uint64_t rows, StartSkippingBatches start)
      : schema_(std::move(schema)), rows_(rows), start_(std::move(start)) {}

  const Field& schema() const override { return schema_; }
  std::optional<uint64_t> num_rows() const override { return rows_; }

  std::shared_ptr<const InputScan> scan(InputRequest request) const override {
    return std::make_shared<Scan>(std::static_pointer_cast<const SkippingInput>(shared_from_this()),
                                  std::move(request));
  }

 private:
  class Scan final : public InputScan {
   public:
    Scan(std::shared_ptr<const SkippingInput> input, InputRequest request)
        : input_(std::move(input)), request_(std::move(request)) {}

    std::unique_ptr<SplitCursor> cursor() const override {
      return std::make_unique<SkippingCursor>(input_->schema_, input_->start_, request_);
    }

   private:
    std::shared_ptr<const SkippingInput> input_;
    InputRequest request_;
  };

  Field schema_;
  uint64_t rows_;
  StartSkippingBatches start_;
};

}  // namespace

InputPtr skipping_input(Field schema, uint64_t rows, StartSkippingBatches start) {
  return std::make_shared<SkippingInput>(std::move(schema), rows, std::move(start));
}

}  // namespace tailrace
