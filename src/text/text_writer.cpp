#include "text/text_writer.h"

namespace tailrace::text {
namespace {

/// The text of a unit: enough to repay a task and the setting up of decoders, and little enough to stay in cache.
constexpr uint64_t kUnitBytes = kMiB;

/// A wide table gets more, since every column's decoder is set up anew for each unit.
constexpr uint64_t kUnitBytesPerColumn = 4 * kKiB;
constexpr uint64_t kMostUnitBytes = 16 * kMiB;

/// Less text than this is printed sooner than another thread could be woken for it.
constexpr uint64_t kSmallUnitBytes = 32 * kKiB;

uint64_t rows_per_unit(uint64_t row_bytes, uint64_t columns, const MemoryBudget& budget) {
  const uint64_t usual = std::clamp(kUnitBytesPerColumn * columns, kUnitBytes, kMostUnitBytes);
  const uint64_t bytes = budget.share(Share::kTextUnit, usual);
  const uint64_t rows = std::max<uint64_t>(1, bytes / row_bytes);
  return rows > kBlockRows ? rows - rows % kBlockRows : rows;  // So that no packed block is decoded twice.
}

}  // namespace

RowSequence::RowSequence(RowLayout layout) : layout_(std::move(layout)) {
  idle_printers_.push_back(std::make_unique<RowPrinter>(layout_));
}

void RowSequence::append(const Batch& batch, RowRange rows, uint64_t first_row, Vector<char>& out) {
  std::unique_ptr<RowPrinter> printer;
  if (const std::lock_guard lock(mutex_); !idle_printers_.empty()) {
    printer = std::move(idle_printers_.back());
    idle_printers_.pop_back();
  }
  if (!printer) printer = std::make_unique<RowPrinter>(layout_);
  printer->append(batch, rows, first_row, out);
  const std::lock_guard lock(mutex_);
  idle_printers_.push_back(std::move(printer));
}

uint64_t RowSequence::estimate_bytes(const Batch& batch) const {
  uint64_t bytes = 0;
  for (const std::string& text : layout_.fixed) bytes += batch.rows * text.size();
  if (batch.bytes != 0 && !layout_.values.empty()) {  // The scan has measured it; a column takes an even share.
    return saturating_add(bytes, batch.bytes / batch.columns.size() * layout_.values.size());
  }
  for (const RowLayout::Value& value : layout_.values) {
    const Array& array = *batch.columns[value.column];
    bytes = saturating_add(bytes, decoded_bytes(array, array.all_rows(), Measure::kExact));
  }
  return bytes;
}

struct TextWriter::Unit {
  std::string text_before;
  std::shared_ptr<RowSequence> sequence;
  BatchPtr batch;
  RowRange rows;
  uint64_t first_row;  // Within the sequence.
  uint64_t estimated_bytes;
  size_t skipped_bytes;  // The separator before a sequence's first row.
  Vector<char> text = {};

  void print() {
    reuse(text, estimated_bytes);
    std::exchange(sequence, nullptr)->append(*std::exchange(batch, nullptr), rows, first_row, text);
  }
};

void TextWriter::write_rows(const std::shared_ptr<RowSequence>& sequence, const BatchPtr& batch) {
  const uint64_t row_bytes = sequence->estimate_bytes(*batch) / batch->rows + 1;
  const uint64_t unit_rows = rows_per_unit(row_bytes, sequence->layout_.values.size(), scheduler_.budget());
  for (uint64_t begin = 0; begin < batch->rows; begin += unit_rows) {
    const RowRange rows{begin, std::min(batch->rows, begin + unit_rows)};
    const uint64_t first_row = sequence->rows_submitted_;
    sequence->rows_submitted_ += rows.size();
    submit(std::make_shared<Unit>(Unit{.text_before = std::exchange(pending_text_, {}),
                                       .sequence = sequence,
                                       .batch = batch,
                                       .rows = rows,
                                       .first_row = first_row,
                                       .estimated_bytes = rows.size() * row_bytes,
                                       .skipped_bytes = first_row == 0 ? sequence->layout_.separator_size : 0}));
  }
}

void TextWriter::submit(const std::shared_ptr<Unit>& unit) {
  // Making room first frees a buffer for this unit.
  while (!tasks_.has_room(unit->estimated_bytes)) tasks_.commit_oldest();
  if (!idle_buffers_.empty()) {
    unit->text = std::move(idle_buffers_.back());
    idle_buffers_.pop_back();
  }
  queued_bytes_ += unit->estimated_bytes;
  if (tasks_.empty() && unit->estimated_bytes < kSmallUnitBytes) {
    unit->print();
    return commit(*unit);
  }
  tasks_.submit(unit->estimated_bytes, [this, unit]() -> TaskQueue::Commit {
    unit->print();
    return [this, unit] { commit(*unit); };
  });
}

void TextWriter::commit(Unit& unit) {
  sink_.write(bytes_of(unit.text_before));
  sink_.write(unit.text.bytes().subspan(unit.skipped_bytes));
  queued_bytes_ -= unit.estimated_bytes;
  idle_buffers_.push_back(std::move(unit.text));
}

void TextWriter::flush() {
  tasks_.commit_all();
  sink_.flush();
}

void TextWriter::finish(std::string_view ending) {
  tasks_.commit_all();
  sink_.write(bytes_of(pending_text_.append(ending)));
  sink_.flush();
}

}  // namespace tailrace::text
