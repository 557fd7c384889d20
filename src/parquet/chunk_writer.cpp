#include "parquet/chunk_writer.h"

#include "parquet/integer_encodings.h"
#include "parquet/leaf_values.h"

namespace tailrace::parquet {
namespace {

/// Keeps the page indexes useful where values are small, and a page's codes in cache.
constexpr uint64_t kPageRows = 20'000;

void encode_levels(Vector<uint8_t>& levels, uint8_t greatest, PageBody& body) {
  if (greatest != 0) encode_hybrid_with_length<uint8_t>(levels, std::bit_width(greatest), body.tail());
  levels.clear();
}

}  // namespace

ChunkWriter::ChunkWriter(const Leaf& leaf, const Options& options, SubtaskQueue& page_tasks)
    : leaf_(leaf), options_(options), awaits_sample_(!leaf.declared_dictionary), store_(leaf, options, page_tasks) {
  if (leaf.has_bloom_filter) bloom_.emplace(leaf);
  if (leaf.tries_dictionary) {
    dictionary_.emplace(leaf);
  } else {
    leave_dictionary();
  }
}

void ChunkWriter::append(const Entries& entries, const Column& column) {
  if (bloom_) bloom_->add(flat_values(column, entries.present));
  uint64_t begin = 0;
  if (!direct_) {
    const uint64_t coded = start_dictionary_mini_batch(column, entries.present);
    const uint64_t count = entries.values_in(0, entries.count);
    const bool is_sample = std::exchange(awaits_sample_, false);
    const auto values = [&] { return flat_values(column, entries.present); };
    if (is_sample && !dictionary_->pays_for(count, values)) {
      dictionary_.reset();
    } else if (coded == count) {
      return write_rows(entries, 0, entries.count);
    } else {
      begin = entries.row_start(entries.entry_of_value(0, coded));
      write_rows(entries, 0, begin);
    }
    leave_dictionary();
  }
  direct_->start_mini_batch(flat_values(column, entries.present), entries.values_in(0, begin));
  write_rows(entries, begin, entries.count);
}

uint64_t ChunkWriter::buffered_bytes() const {
  return store_.stored_bytes() + repetition_.size() + definition_.size() +
         (dictionary_ ? dictionary_->buffered_bytes() : 0) + (direct_ ? direct_->buffered_bytes() : 0) +
         (bloom_ ? bloom_->buffered_bytes() : 0);
}

EncodedChunk ChunkWriter::finish() {
  if (page_.entries != 0) finish_page();
  if (dictionary_ && dictionary_->is_used()) {
    PageBody body;
    dictionary_->write_entries(body);
    store_.add_dictionary_page(dictionary_->size(), std::move(body));
  }
  EncodedChunk chunk = store_.finish();
  if (bloom_) chunk.bloom_filter = bloom_->finish();
  return chunk;
}

ValueEncoder& ChunkWriter::encoder() {
  if (direct_) return *direct_;
  return *dictionary_;
}

Column ChunkWriter::flat_values(const Column& column, BitView present) const {
  if (!column.dictionary) return to_physical(leaf_, column, present);
  const Buffer codes = without_gaps(column.values, column.size, sizeof(uint32_t), present);
  return gather_physical(leaf_, column.dictionary->values, codes.as<uint32_t>());
}

uint64_t ChunkWriter::start_dictionary_mini_batch(const Column& column, BitView present) {
  if (!column.dictionary) return dictionary_->start_mini_batch(to_physical(leaf_, column, present));
  const Buffer codes = without_gaps(column.values, column.size, sizeof(uint32_t), present);
  return dictionary_->start_mini_batch(*column.dictionary, codes.as<uint32_t>());
}

void ChunkWriter::leave_dictionary() {
  if (page_.values != 0) finish_page();
  direct_ = leaf_.holds_strings() ? make_string_encoder(leaf_) : make_fixed_encoder(leaf_);
}

void ChunkWriter::write_rows(const Entries& entries, uint64_t begin, uint64_t end) {
  while (begin < end) {
    const uint64_t stop = end_of_fitting_rows(entries, begin, end);
    if (stop == begin) {
      finish_page();
    } else {
      add_to_page(entries, begin, stop);
    }
    begin = stop;
  }
}

/// A row is never divided, so one that is too large for any page gets a page to itself.
uint64_t ChunkWriter::end_of_fitting_rows(const Entries& entries, uint64_t begin, uint64_t end) {
  // Levels are held as bytes, so the same limit serves for how many there are.
  const uint64_t entries_left = options_.page_bytes - std::min(options_.page_bytes, page_.entries);
  end = std::min(end, entries.end_of_rows(begin, kPageRows - page_.rows));
  if (end - begin > entries_left) end = entries.row_start(begin + entries_left);
  if (end == begin) return page_.entries == 0 ? entries.end_of_rows(begin, 1) : begin;

  const uint64_t count = entries.values_in(begin, end);
  const uint64_t fitting = encoder().fitting(count, options_.page_bytes);
  if (fitting < count) end = entries.row_start(entries.entry_of_value(begin, fitting));
  return end == begin && page_.values == 0 ? entries.end_of_rows(begin, 1) : end;
}

void ChunkWriter::add_to_page(const Entries& entries, uint64_t begin, uint64_t end) {
  const uint64_t count = entries.values_in(begin, end);
  encoder().take(count);
  if (entries.repetition) repetition_.append({entries.repetition + begin, end - begin});
  if (entries.definition) definition_.append({entries.definition + begin, end - begin});
  page_.rows += entries.rows_in(begin, end);
  page_.entries += end - begin;
  page_.values += count;
}

void ChunkWriter::finish_page() {
  PageBody body;
  Bounds bounds(leaf_);
  encode_levels(repetition_, leaf_.max_repetition, body);
  encode_levels(definition_, leaf_.max_definition, body);
  page_.encoding = encoder().finish_page(body, bounds);
  store_.add_data_page(std::exchange(page_, {}), bounds, std::move(body));
}

}  // namespace tailrace::parquet
