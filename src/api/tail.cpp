#include "api/tail.h"

#include <deque>

#include "api/access.h"
#include "array/detached.h"
#include "base/error.h"

namespace tailrace {
namespace {

/// Batches are lazy, so those that are dropped on the way are never decoded.
std::vector<Batch> last_batches(const Scan::State& scan, uint64_t rows) {
  Scheduler scheduler(scan.context, scan.counters);
  const ResourceScope scope(scheduler.resources());
  const std::unique_ptr<BatchStream> stream = scan.plan.start(scheduler);
  std::deque<Batch> kept;
  uint64_t kept_rows = 0;
  while (std::optional<Batch> batch = stream->next()) {
    kept_rows += batch->rows;
    kept.push_back(*std::move(batch));
    while (!kept.empty() && kept_rows - kept.front().rows >= rows) {
      kept_rows -= kept.front().rows;
      kept.pop_front();
    }
    scheduler.run().report({.done = scan.counters->rows_scanned, .total = scan.plan.rows_to_pass()});
  }
  if (kept_rows > rows) kept.front() = kept.front().slice({kept_rows - rows, kept.front().rows});

  const std::vector<Field>& fields = scan.written_schema.type->fields;
  for (Batch& batch : kept) {
    for (size_t i = 0; i < fields.size(); ++i) batch.columns[i] = detached(*batch.columns[i], fields[i]);
  }
  return {kept.begin(), kept.end()};
}

}  // namespace

Scan scan_tail(const File& file, ScanOptions options, uint64_t rows, const Context& context) {
  const Scan whole = file.scan(options, context);
  if (file.num_rows() && !options.where && !options.prune) {
    const uint64_t count = whole.count();
    options.limit = std::min(rows, count);
    options.offset += count - *options.limit;
    return file.scan(std::move(options), context);
  }
  const Scan::State& state = Access::state(whole);
  const InputPtr last = memory_input(state.written_schema, last_batches(state, rows));
  return Access::make(File::State{.input = last, .name = Access::state(file).name}).scan({}, context);
}

}  // namespace tailrace
