#include "encodings/symbol_strings.h"

#include "array/fixed_array.h"
#include "array/validity.h"
#include "array/value_test.h"
#include "base/search.h"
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
  code_offsets_.for_each_block(rows, [&](Offsets::Block& block) {
    const std::span<const uint32_t> block_lengths(&lengths[block.position], block.count);
    const uint64_t size = kernels::sum(block_lengths);
    const uint64_t codes = rows.is_range() ? block.span.size() : kernels::sum(block.size_span());
    // The least that two codes give is one byte, after an escape.
    if (codes > 2 * size) reject_lengths();
    const bool is_ascii = expand(block, codes, {out.room_for(size), size}, scratch);
    out.commit(block_lengths, is_ascii);
  });
}

uint64_t SymbolStringsArray::variable_bytes(const Selection& rows, Measure measure) const {
  if (measure == Measure::kAtMost && rows.is_range()) return code_offsets_.span(rows.bounds()).size() * longest_symbol_;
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

Bitmap SymbolStringsArray::test(const ValueTest& test, const Selection& rows) const {
  std::optional<Bitmap> passed = may_pass(test, rows);
  if (!passed) return Array::test(test, rows);
  const Selection candidates = Selection::from_mask(passed->view());
  Bitmap confirmed = Array::test(test, rows.pick(candidates));
  if (candidates.size() == rows.size()) return confirmed;
  confirmed.view().for_each(false, [&](uint64_t i) { passed->set(candidates[i], false); });
  return *std::move(passed);
}

/// Rules rows out without expanding them, where that is possible.
std::optional<Bitmap> SymbolStringsArray::may_pass(const ValueTest& test, const Selection& rows) const {
  // Only strings of a literal's length can equal it. Comparing codes would save more, but is right only if the writer
  // parsed greedily, which a file does not promise.
  if (const std::optional<std::string_view> literal = test.as_equality()) {
    const Int256 length(literal->size());
    return lengths_->test(RangeTest(lengths_->type(), {length, length}), rows);
  }
  constexpr uint64_t kRowsWorthASearch = 2 * kBlockRows;  // It starts by looking at every symbol.
  if (test.required_substring().empty() || !rows.is_range() || rows.size() < kRowsWorthASearch) return std::nullopt;
  return may_contain(test.required_substring(), rows.bounds());
}

std::optional<Bitmap> SymbolStringsArray::may_contain(std::string_view needle, RowRange rows) const {
  // A few bytes can claim 2^48 codes. Expanding holds them against the lengths, but a search would walk them all.
  constexpr uint64_t kMostSearchedCodes = 268'435'456;
  const RowRange codes = code_offsets_.span(rows);
  if (codes.size() > kMostSearchedCodes) return std::nullopt;
  const std::optional<Vector<uint64_t>> suspects = find_substring(needle, codes, rows.size() / 2);
  if (!suspects) return std::nullopt;
  Bitmap marks(rows.size(), false);
  const uint64_t* next = suspects->begin();
  code_offsets_.for_each_block(rows, [&](const Offsets::Block& block) {
    for (; next != suspects->end() && *next < block.span.end; ++next) {
      const auto code = static_cast<uint32_t>(*next - block.span.begin);
      marks.set(block.position + count_below<uint32_t>({block.starts, block.count}, code + 1) - 1, true);
    }
  });
  return marks;
}

}  // namespace tailrace
