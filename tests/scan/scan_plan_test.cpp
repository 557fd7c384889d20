#include "scan/scan_plan.h"

#include <doctest/doctest.h>

#include <stop_token>

#include "expr/bind.h"
#include "support/errors.h"

namespace tailrace::testing {
namespace {

/// A vast table whose zone maps rule out whatever rows it is asked for.
class PrunedInput final : public Input {
 public:
  using OnRequest = std::function<void(RowRange)>;

  explicit PrunedInput(OnRequest on_request) : on_request_(std::move(on_request)) {}

  static constexpr uint64_t kRows = uint64_t{1} << 34;

  const Field& schema() const override { return schema_; }
  std::optional<uint64_t> num_rows() const override { return kRows; }
  std::shared_ptr<const InputScan> scan(InputRequest) const override { return std::make_shared<Walk>(on_request_); }

 private:
  struct Walk final : InputScan {
    explicit Walk(OnRequest callback) : on_request(std::move(callback)) {}

    std::optional<std::vector<Boundary>> boundaries() const override { return {{{kRows}}}; }
    std::unique_ptr<SplitCursor> cursor() const override { throw std::logic_error("no split is left to open"); }

    std::vector<Zone> zones(const ColumnPath&, RowRange rows, Level level) const override {
      if (level == Level::kFooter) return {};
      on_request(rows);
      return {{rows, {.null_count = rows.size()}}};
    }

    OnRequest on_request;
  };

  Field schema_ = make_schema({{"x", number_type(NumberType::kI64)}});
  OnRequest on_request_;
};

TEST_CASE("pruning looks at every row once, and a stop ends it midway") {
  std::stop_source stop;
  uint64_t reached = 0;
  uint64_t stop_at = UINT64_MAX;
  const auto input = std::make_shared<PrunedInput>([&](RowRange rows) {
    CHECK(rows.begin == std::exchange(reached, rows.end));
    if (reached >= stop_at) stop.request_stop();
  });
  const ScanPlan plan(input, {.where = bind_filter(Expr::parse("x = 1"), input->schema())});
  Scheduler scheduler({.stop = stop.get_token()});
  CHECK(plan.count(scheduler) == 0);
  CHECK(reached == PrunedInput::kRows);

  reached = 0;
  stop_at = 1;
  CHECK(message_of([&] { plan.count(scheduler); }) == "the query was cancelled");
  CHECK(reached < PrunedInput::kRows);
}

}  // namespace
}  // namespace tailrace::testing
