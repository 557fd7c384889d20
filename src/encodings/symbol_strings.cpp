#include "encodings/symbol_strings.h"

#include "array/fixed_array.h"
#include "array/validity.h"
#include "array/value_test.h"
#include "kernels/integers.h"

namespace tailrace {

SymbolStringsArray::SymbolStringsArray(const char* encoding, const Node& node, Parts parts, unsigned longest_symbol)
    : Array(encoding, node.type(), node.size()),
      lengths_(std::move(parts.lengths)),
      code_offsets_(*this, std::move(parts.code_offsets), parts.code_count),
      validity_(std::move(parts.validity)),
      longest_symbol_(longest_symbol) {
  node.expect_type(type()->shape() == Shape::kBytes, "string or binary");
}

Bitmap SymbolStringsArray::validity(const Selection& rows) const { return read_validity(validity_, rows); }

void SymbolStringsArray::append_values(const Selection& rows, Builder& builder) const {
  auto& out = builder.as<BytesBuilder>();
  Vector<uint32_t> lengths(rows.size());
  read_indices(*lengths_, rows, lengths.data());
  const uint64_t bytes = kernels::sum(lengths);
  if (bytes > code_offsets_.span(rows.bounds()).size() * longest_symbol_) reject_lengths();
  out.expect_bytes(bytes, rows.size());
  Vector<std::byte> scratch;
  for_each_aligned_block(rows, [&](const Selection& block, uint64_t position) {
    append_block(block, {&lengths[position], block.size()}, out, scratch);
  });
}

void SymbolStringsArray::append_block(const Selection& rows, std::span<const uint32_t> lengths, BytesBuilder& out,
                                      Vector<std::byte>& scratch) const {
  const size_t count = rows.size();
  alignas(64) uint64_t starts[kBlockRows + 1];
  alignas(64) uint32_t counts[kBlockRows];
  alignas(64) uint32_t narrow_starts[kBlockRows];
  code_offsets_.read(rows, starts, counts);
  Codes codes{.span = {starts[0], starts[count - 1] + counts[count - 1]}, .counts = {counts, count}};
  const uint64_t bytes = kernels::sum(lengths);
  if (count > 1 && std::max(codes.span.size(), bytes) > INT32_MAX) {
    append_block(rows.slice(0, count / 2), lengths.first(count / 2), out, scratch);
    return append_block(rows.slice(count / 2, count - count / 2), lengths.subspan(count / 2), out, scratch);
  }
  codes.count = rows.is_range() ? codes.span.size() : kernels::sum(codes.counts);
  if (codes.count < codes.span.size()) {
    kernels::resize_integers(starts, sizeof(uint64_t), false, count, narrow_starts, sizeof(uint32_t));
    kernels::add_constant(narrow_starts, count, sizeof(uint32_t), 0 - codes.span.begin);
    codes.starts = {narrow_starts, count};
  }
  // The least that two codes give is one byte, after an escape.
  if (codes.count > 2 * bytes) reject_lengths();
  const bool is_ascii = expand(codes, {out.room_for(bytes), bytes}, scratch);
  out.commit(lengths, is_ascii);
}

uint64_t SymbolStringsArray::variable_bytes(const Selection& rows, Measure measure) const {
  const Bitmap valid = measure == Measure::kExact ? validity(rows) : Bitmap();
  uint64_t bytes = 0;
  for_each_aligned_block(rows, [&](const Selection& block, uint64_t position) {
    alignas(64) uint32_t lengths[kBlockRows];
    read_indices(*lengths_, block, lengths);
    clear_null_rows(validity_slice(valid.view(), position, block.size()), lengths);
    bytes += kernels::sum({lengths, block.size()});
  });
  return bytes;
}

/// Only strings of a literal's length can equal it, so the others are not expanded. Comparing codes would save more,
/// but is right only if the writer parsed greedily, which a file does not promise.
Bitmap SymbolStringsArray::test(const ValueTest& test, const Selection& rows) const {
  const std::optional<std::string_view> literal = test.as_equality();
  if (!literal) return Array::test(test, rows);
  const Int256 length(literal->size());
  Bitmap passed = lengths_->test(RangeTest(lengths_->type(), {length, length}), rows);
  const Selection candidates = Selection::from_mask(passed.view());
  const Bitmap equal = Array::test(test, rows.pick(candidates));
  if (candidates.size() == rows.size()) return Bitmap(equal.view());
  equal.view().for_each(false, [&](uint64_t i) { passed.set(candidates[i], false); });
  return passed;
}

}  // namespace tailrace
