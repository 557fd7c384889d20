#include "scan/batcher.h"

#include "array/detached.h"
#include "array/operators.h"

namespace tailrace {
namespace {

/// A batch of `batch_rows` rows is cut short only past this size, whatever the memory limit.
constexpr uint64_t kMostBatchBytes = 1024 * kMiB;

/// A part's arrays take several hundred bytes for each field besides its values, which no limit counts. So while a
/// batch is gathered, each run of this many parts is copied into one if their values are smaller than this.
constexpr size_t kPartsPerMerge = 256;
constexpr uint64_t kTinyPartBytesPerField = 2 * kKiB;

uint64_t count_fields(const Type& type) {
  uint64_t count = type.fields.size();
  for (const Field& field : type.fields) count += count_fields(*field.type);
  return count;
}

/// A few MiB keep the cost of a batch low and its data in cache. A wide table needs more for the same effect.
uint64_t target_batch_bytes(const Field& schema, const MemoryBudget& budget) {
  return budget.share(Share::kBatch, std::clamp(count_fields(*schema.type) * 64 * kKiB, 6 * kMiB, 64 * kMiB));
}

class Batcher final : public BatchStream {
 public:
  Batcher(const std::shared_ptr<SplitSource>& source, FilterStep::NextSplit next_split, Scheduler& scheduler)
      : schema_(source->plan().schema),
        batch_rows_(source->plan().spec.batch_rows),
        is_live_(source->plan().table->fragment_count() == 1 && !source->plan().table->known_rows(0)),
        scheduler_(scheduler),
        target_bytes_(target_batch_bytes(schema_, scheduler.budget())),
        rows_to_skip_(source->plan().spec.offset),
        rows_left_(source->plan().spec.limit.value_or(UINT64_MAX)),
        splits_(std::in_place, source, std::move(next_split), scheduler, target_bytes_) {}

  std::optional<Batch> next() override {
    const ResourceScope scope(scheduler_.resources());
    scheduler_.check_cancelled();
    std::vector<Batch> parts;
    Gathered gathered;
    size_t settled = 0;  // The parts that merge_if_tiny() has seen.
    while (rows_left_ > 0 && wants_more(gathered) && refill()) {
      if (!parts.empty() && !can_join(gathered)) break;
      parts.push_back(take_part(gathered));
      if (parts.size() - settled == kPartsPerMerge) {
        merge_if_tiny(parts, settled);
        settled = parts.size();
      }
    }
    if (rows_left_ == 0) stop();
    if (parts.size() <= 1) return parts.empty() ? std::nullopt : std::optional(std::move(parts[0]));
    return join(parts);
  }

 private:
  /// Totals of the parts of the batch that is being put together.
  struct Gathered {
    uint64_t parts = 0;
    uint64_t rows = 0;
    uint64_t bytes = 0;
    uint64_t stored_bytes = 0;
    bool is_sparse = true;
  };

  /// Without batch_rows, only the few rows that a selection leaves of some splits are joined. They cost less as one
  /// batch, and would be copied anyway.
  bool wants_more(const Gathered& gathered) const {
    constexpr uint64_t kMostParts = 64;
    if (batch_rows_ != 0) return gathered.rows < batch_rows_;
    if (gathered.parts == 0) return true;
    return gathered.is_sparse && !is_live_ && gathered.parts < kMostParts && gathered.bytes < target_bytes_ / 16 &&
           gathered.stored_bytes < target_bytes_;
  }

  bool can_join(const Gathered& gathered) const {
    const uint64_t bytes = saturating_add(gathered.bytes, current_.cuts.front().bytes);
    return batch_rows_ != 0 ? bytes <= kMostBatchBytes : current_.is_sparse && bytes <= target_bytes_;
  }

  /// Takes at most `most_rows` off the first of the current cuts.
  BatchCut take_cut(uint64_t most_rows) {
    BatchCut& first = current_.cuts.front();
    const uint64_t rows = std::min(first.rows.size(), most_rows);
    const BatchCut taken{{first.rows.begin, first.rows.begin + rows},
                         static_cast<uint64_t>(Uint128{first.bytes} * rows / first.rows.size())};
    first.rows.begin += rows;
    first.bytes -= taken.bytes;
    if (first.rows.empty()) current_.cuts.pop_front();
    return taken;
  }

  Batch take_part(Gathered& gathered) {
    const BatchCut cut = take_cut(batch_rows_ != 0 ? std::min(rows_left_, batch_rows_ - gathered.rows) : rows_left_);
    Batch part = current_.rows.slice(cut.rows);
    part.bytes = cut.bytes;
    rows_left_ -= part.rows;
    gathered = {gathered.parts + 1, gathered.rows + part.rows, gathered.bytes + part.bytes,
                gathered.stored_bytes + current_.stored_bytes, gathered.is_sparse && current_.is_sparse};
    if (current_.cuts.empty()) current_ = {};
    return part;
  }

  void merge_if_tiny(std::vector<Batch>& parts, size_t first) const {
    Batch merged = join(std::span(parts).subspan(first));
    if (merged.bytes > kPartsPerMerge * kTinyPartBytesPerField * count_fields(*schema_.type)) return;
    for (size_t i = 0; i < merged.columns.size(); ++i) {
      const Field& field = schema_.type->fields[i];
      merged.columns[i] = with_error_place(detached(*merged.columns[i], field), format("column \"{}\"", field.name));
    }
    parts.resize(first);
    parts.push_back(std::move(merged));
  }

  Batch join(std::span<const Batch> parts) const {
    Batch batch;
    for (const Batch& part : parts) {
      batch.rows += part.rows;
      batch.bytes += part.bytes;
    }
    for (const Field& field : schema_.type->fields) {
      std::vector<ArrayPtr> chunks;
      chunks.reserve(parts.size());
      for (const Batch& part : parts) chunks.push_back(part.columns[batch.columns.size()]);
      batch.columns.push_back(concatenate(field.type, std::move(chunks)));
    }
    return batch;
  }

  /// Makes current_ a split with rows left, and returns false if there is none.
  bool refill() {
    while (current_.cuts.empty()) {
      std::optional<FilteredSplit> split = splits_ ? splits_->next() : std::nullopt;
      if (!split) {
        stop();
        return false;
      }
      current_ = *std::move(split);
      while (rows_to_skip_ > 0 && !current_.cuts.empty()) rows_to_skip_ -= take_cut(rows_to_skip_).rows.size();
    }
    return true;
  }

  void stop() {
    splits_.reset();
    current_ = {};
  }

  Field schema_;
  uint64_t batch_rows_;
  bool is_live_;  // The input is a stream, whose next rows may be long in coming.
  Scheduler& scheduler_;
  uint64_t target_bytes_;
  uint64_t rows_to_skip_;  // Of the offset.
  uint64_t rows_left_;     // Of the limit.
  FilteredSplit current_;
  std::optional<FilterStep> splits_;
};

}  // namespace

std::unique_ptr<BatchStream> batches_of(const std::shared_ptr<SplitSource>& source, Scheduler& scheduler) {
  return batches_of(source, [source, &scheduler] { return source->next(scheduler); }, scheduler);
}

std::unique_ptr<BatchStream> batches_of(const std::shared_ptr<SplitSource>& source, FilterStep::NextSplit next_split,
                                        Scheduler& scheduler) {
  return std::make_unique<Batcher>(source, std::move(next_split), scheduler);
}

}  // namespace tailrace
