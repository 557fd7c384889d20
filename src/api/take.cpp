#include "scan/take.h"

#include "api/access.h"
#include "api/stream_export.h"
#include "arrow/arrow_field.h"
#include "arrow/c_array.h"
#include "arrow/c_schema.h"
#include "scan/lookup_cache.h"

namespace tailrace {
namespace {

/// Starting and joining a thread takes as long as reading tens of rows does.
constexpr uint64_t kTakenRowsPerThread = 256;

class TakenBatches final : public BatchProducer {
 public:
  TakenBatches(Field schema, std::vector<Column> tables) : schema_(std::move(schema)), tables_(std::move(tables)) {}

  void export_schema(ArrowSchema* out) const override { tailrace::export_schema(schema_, out); }

  bool next(ArrowArray* out) override {
    *out = {};
    const size_t index = next_++;
    if (index >= tables_.size()) return false;
    export_array(std::exchange(tables_[index], {}), schema_, out);
    return true;
  }

 private:
  Field schema_;
  std::vector<Column> tables_;
  std::atomic<size_t> next_ = 0;
};

}  // namespace

void File::take(std::span<const uint64_t> rows, ArrowArrayStream* out, std::optional<std::vector<std::string>> columns,
                Context context) const {
  SortedRows sorted(rows);
  const uint64_t row_count = sorted.ascending.size();
  context.threads = std::min<uint64_t>(context.threads, 1 + row_count / kTakenRowsPerThread);
  // Unlike a scan, even the first take is likely to be one of many.
  if (state_->cache) state_->cache->note_lookup();
  const Scan planned = scan({.columns = std::move(columns), .rows = std::move(sorted.ascending)}, std::move(context));

  const Scan::State& state = Access::state(planned);
  Field schema = exported_form(state.schema);
  Scheduler scheduler(state.split_run, state.context.threads);
  std::vector<Column> tables = take_rows(state.plan, row_count, sorted.positions, schema, scheduler);
  export_stream(std::make_shared<TakenBatches>(std::move(schema), std::move(tables)), out);
}

}  // namespace tailrace
