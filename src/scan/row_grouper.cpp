#include "scan/row_grouper.h"

#include <algorithm>

#include "array/detached.h"
#include "array/operators.h"

namespace tailrace {
namespace {

/// An array and what it borrows take several hundred bytes besides its values. Above this size that hardly counts.
constexpr uint64_t kTinyBytesPerField = 2 * kKiB;
/// Measuring this few rows exactly costs next to nothing.
constexpr uint64_t kFewRows = 1024;
/// A run of tiny batches is merged once it has about this many arrays.
constexpr uint64_t kMostTinyArrays = 1024;
/// Merging fewer batches than this would save too little.
constexpr size_t kLeastTinyRun = 4;

uint64_t fields_within(const Type& type) {
  uint64_t count = type.fields.size();
  for (const Field& field : type.fields) count += fields_within(*field.type);
  return count;
}

}  // namespace

RowGrouper::RowGrouper(const Field& schema, GroupLimits limits, MemoryBudget& budget, Consumer consume)
    : schema_(schema),
      limits_(limits),
      consume_(std::move(consume)),
      field_count_(fields_within(*schema.type)),
      held_(budget) {
  for (size_t column = 0; column < schema.type->fields.size(); ++column) {
    const Type& type = *schema.type->fields[column].type;
    fixed_bytes_per_row_ = saturating_add(fixed_bytes_per_row_, fixed_bytes_per_row(type));
    if (has_variable_bytes(type)) variable_columns_.push_back(column);
  }
}

void RowGrouper::add(const Batch& batch) {
  for (uint64_t begin = 0; begin < batch.rows;) {
    // No more rows than a group can take are measured at a time, so a huge batch is not measured again for each group.
    const uint64_t count = std::min(batch.rows - begin, limits_.rows - pending_rows_);
    Batch part = batch.slice({begin, begin + count});
    begin += count;

    // Exact sizes can cost a pass over the rows. While a bound shows that the group is not full, they are not needed.
    part.bytes = measure(part, {0, count}, Measure::kAtMost);
    push({.batch = std::move(part)});

    while (pending_bytes_ > limits_.bytes) {
      const uint64_t rows = rows_within_bytes();
      if (rows == pending_rows_) break;
      emit(rows < limits_.row_multiple ? std::max<uint64_t>(rows, 1) : rows - rows % limits_.row_multiple);
    }
    if (pending_rows_ == limits_.rows) emit(pending_rows_);
  }
  held_.set(pending_bytes_);
}

void RowGrouper::flush() {
  if (pending_rows_ != 0) emit(pending_rows_);
}

uint64_t RowGrouper::measure(const Batch& batch, RowRange rows, Measure measure) const {
  uint64_t bytes = saturating_multiply(fixed_bytes_per_row_, rows.size());
  for (const size_t column : variable_columns_) {
    bytes = saturating_add(bytes, at_column(schema_.type->fields[column].name,
                                            [&] { return batch.columns[column]->variable_bytes(rows, measure); }));
  }
  return bytes;
}

/// May make the batch's size exact, since the bound for a few rows of a large array can be far too high.
bool RowGrouper::is_tiny(Pending& pending) const {
  Batch& batch = pending.batch;
  const uint64_t tiny_bytes = kTinyBytesPerField * field_count_;
  if (batch.bytes > tiny_bytes && batch.rows <= kFewRows && !std::exchange(pending.is_exact, true)) {
    batch.bytes = measure(batch, {0, batch.rows}, Measure::kExact);
  }
  return batch.bytes <= tiny_bytes;
}

void RowGrouper::push(Pending pending) {
  const bool tiny = is_tiny(pending);
  if (tiny_run_ >= kLeastTinyRun && (!tiny || tiny_run_ * (field_count_ + 1) >= kMostTinyArrays)) merge_tiny_run();
  tiny_run_ = tiny ? tiny_run_ + 1 : 0;
  pending_rows_ += pending.batch.rows;
  pending_bytes_ = saturating_add(pending_bytes_, pending.batch.bytes);
  pending_.push_back(std::move(pending));
}

/// Replaces the run by one batch. If that is still tiny, it starts the next run.
void RowGrouper::merge_tiny_run() {
  const auto run = std::ranges::subrange(pending_.end() - static_cast<ptrdiff_t>(tiny_run_), pending_.end());
  Pending merged{.is_exact = true};
  for (const Pending& part : run) {
    merged.batch.rows += part.batch.rows;
    merged.batch.bytes += part.batch.bytes;
    merged.is_exact = merged.is_exact && part.is_exact;
  }
  for (const Field& field : schema_.type->fields) {
    std::vector<ArrayPtr> chunks;
    chunks.reserve(run.size());
    for (const Pending& part : run) chunks.push_back(part.batch.columns[merged.batch.columns.size()]);
    merged.batch.columns.push_back(
        at_column(field.name, [&] { return detached(*concatenate(field.type, std::move(chunks)), field); }));
  }
  pending_.erase(run.begin(), run.end());
  tiny_run_ = merged.batch.bytes <= kTinyBytesPerField * field_count_ ? 1 : 0;
  pending_.push_back(std::move(merged));
}

/// How many of the waiting rows fit. If all do, their sizes have become exact.
uint64_t RowGrouper::rows_within_bytes() {
  uint64_t rows = 0;
  uint64_t bytes = 0;
  for (auto& [batch, is_exact] : pending_) {
    if (!std::exchange(is_exact, true)) batch.bytes = measure(batch, {0, batch.rows}, Measure::kExact);
    if (batch.bytes > limits_.bytes - bytes) return rows + rows_within_bytes(batch, limits_.bytes - bytes);
    rows += batch.rows;
    bytes += batch.bytes;
  }
  pending_bytes_ = bytes;
  return rows;
}

/// For a batch that does not fit as a whole. Each step of the search measures only rows that are still in doubt.
uint64_t RowGrouper::rows_within_bytes(const Batch& batch, uint64_t bytes) const {
  uint64_t fitting = 0;
  for (uint64_t too_many = batch.rows; too_many - fitting > 1;) {
    const uint64_t middle = fitting + (too_many - fitting) / 2;
    const uint64_t more = measure(batch, {fitting, middle}, Measure::kExact);
    if (more > bytes) {
      too_many = middle;
    } else {
      fitting = middle;
      bytes -= more;
    }
  }
  return fitting;
}

void RowGrouper::emit(uint64_t rows) {
  const std::vector<Field>& fields = schema_.type->fields;
  std::vector<std::vector<ArrayPtr>> chunks(fields.size());
  Batch group;
  while (group.rows < rows) {
    Batch& oldest = pending_.front().batch;
    Batch part;
    if (const uint64_t wanted = rows - group.rows; wanted < oldest.rows) {
      // Only the limit on bytes cuts a batch here, and by then its size is exact.
      part = oldest.slice({0, wanted});
      part.bytes = measure(part, {0, wanted}, Measure::kExact);
      const uint64_t rest = oldest.bytes - part.bytes;
      oldest = oldest.slice({wanted, oldest.rows});
      oldest.bytes = rest;
    } else {
      part = std::move(oldest);
      pending_.pop_front();
    }
    for (size_t column = 0; column < fields.size(); ++column) chunks[column].push_back(std::move(part.columns[column]));
    group.rows += part.rows;
    group.bytes = saturating_add(group.bytes, part.bytes);
  }

  tiny_run_ = std::min(tiny_run_, pending_.size());
  pending_rows_ -= rows;
  pending_bytes_ = 0;
  for (const Pending& waiting : pending_) pending_bytes_ = saturating_add(pending_bytes_, waiting.batch.bytes);

  for (size_t column = 0; column < fields.size(); ++column) {
    group.columns.push_back(concatenate(fields[column].type, std::move(chunks[column])));
  }
  // What is left may be the rest of a huge batch, whose bound could be far too high.
  held_.set(std::min(pending_bytes_, limits_.bytes));
  consume_(std::move(group));
}

}  // namespace tailrace
