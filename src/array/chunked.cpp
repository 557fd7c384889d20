#include "array/operators.h"
#include "array/plain.h"
#include "base/search.h"

namespace tailrace {
namespace {

class ChunkedArray final : public Array {
 public:
  /// `ends` has the row after each chunk. No chunk is empty.
  ChunkedArray(TypePtr type, std::vector<ArrayPtr> chunks, std::vector<uint64_t> ends)
      : Array("chunked", std::move(type), ends.back()), chunks_(std::move(chunks)), ends_(std::move(ends)) {}

  Bitmap validity(const Selection& rows) const override {
    Bitmap valid;
    for_each_part(rows, [&](const Array& chunk, const Selection& part, uint64_t position) {
      const Bitmap part_valid = chunk.validity(part);
      if (part_valid.empty()) return;
      valid.resize(rows.size(), true);
      valid.and_with(part_valid.view(), position);
    });
    return valid;
  }

  void append_values(const Selection& rows, Builder& out) const override {
    for_each_part(rows, [&](const Array& chunk, const Selection& part, uint64_t) { chunk.append_values(part, out); });
  }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    for_each_part(rows, [&](const Array& chunk, const Selection& part, uint64_t position) {
      chunk.read_fixed(part, out.from(position));
    });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    uint64_t bytes = 0;
    for_each_part(rows, [&](const Array& chunk, const Selection& part, uint64_t) {
      bytes = saturating_add(bytes, chunk.variable_bytes(part, measure));
    });
    return bytes;
  }

  std::optional<Coded> coded(const Selection& rows, const Field& entries) const override {
    if (rows.empty()) return std::nullopt;
    const size_t index = chunk_of(rows[0]);
    if (rows.bounds().end > ends_[index]) return std::nullopt;
    return chunks_[index]->coded(rows.minus(start_of(index)), entries);
  }

  Bitmap test(const ValueTest& test, const Selection& rows) const override {
    Bitmap passed;
    for_each_part(rows, [&](const Array& chunk, const Selection& part, uint64_t) {
      passed.append(chunk.test(test, part).view());
    });
    return passed;
  }

  ArrayPtr field(size_t index) const override {
    std::vector<ArrayPtr> fields;
    fields.reserve(chunks_.size());
    for (const ArrayPtr& chunk : chunks_) fields.push_back(chunk->field(index));
    const bool nullable = std::ranges::any_of(fields, [](const ArrayPtr& field) { return field->type()->nullable; });
    return concatenate(with_nullable(type()->fields[index].type, nullable), std::move(fields));
  }

  uint64_t chunk_end(uint64_t row) const override {
    const size_t index = chunk_of(row);
    return start_of(index) + chunks_[index]->chunk_end(row - start_of(index));
  }

 private:
  size_t chunk_of(uint64_t row) const { return count_below<uint64_t>(ends_, row + 1); }
  uint64_t start_of(size_t index) const { return ends_[index] - chunks_[index]->size(); }

  /// Calls `visit(chunk, its rows, their position in rows)` for each chunk that has any of the rows.
  template <class Visit>
  void for_each_part(const Selection& rows, const Visit& visit) const {
    for (uint64_t position = 0; position < rows.size();) {
      const size_t index = chunk_of(rows[position]);
      const uint64_t end = rows.rank(ends_[index]);
      visit(*chunks_[index], rows.slice(position, end - position).minus(start_of(index)), position);
      position = end;
    }
  }

  std::vector<ArrayPtr> chunks_;
  std::vector<uint64_t> ends_;
};

}  // namespace

ArrayPtr concatenate(TypePtr type, std::vector<ArrayPtr> chunks) {
  std::erase_if(chunks, [](const ArrayPtr& chunk) { return chunk->size() == 0; });
  if (chunks.empty()) return null_array(std::move(type), 0);
  if (chunks.size() == 1 && chunks[0]->type()->nullable == type->nullable) return chunks[0];
  std::vector<uint64_t> ends;
  ends.reserve(chunks.size());
  for (const ArrayPtr& chunk : chunks) ends.push_back(chunk->size() + (ends.empty() ? 0 : ends.back()));
  return std::make_shared<ChunkedArray>(std::move(type), std::move(chunks), std::move(ends));
}

}  // namespace tailrace
