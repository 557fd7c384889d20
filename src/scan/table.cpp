#include "scan/table.h"

#include "base/limits.h"

namespace tailrace {
namespace {

class SingleFragment final : public Table {
 public:
  explicit SingleFragment(InputPtr input) : input_(std::move(input)) {}

  const Field& schema() const override { return input_->schema(); }
  size_t fragment_count() const override { return 1; }
  std::optional<uint64_t> known_rows(size_t) const override { return input_->num_rows(); }
  InputPtr open(size_t, Scheduler&) const override { return input_; }

 private:
  InputPtr input_;
};

}  // namespace

TablePtr single_fragment(InputPtr input) { return std::make_shared<SingleFragment>(std::move(input)); }

std::optional<uint64_t> known_rows(const Table& table) {
  uint64_t total = 0;
  for (size_t fragment = 0; fragment < table.fragment_count(); ++fragment) {
    const std::optional<uint64_t> rows = table.known_rows(fragment);
    if (!rows) return std::nullopt;
    if (*rows > limits::kRows - total) fail(ErrorCode::kLimit, "the files have over {} rows", limits::kRows);
    total += *rows;
  }
  return total;
}

}  // namespace tailrace
