#include "vortex/write/row_group.h"

#include "array/builder.h"
#include "array/summarize.h"
#include "base/limits.h"
#include "compress/compressor.h"
#include "compress/dictionary.h"
#include "kernels/gather.h"
#include "kernels/integers.h"
#include "vortex/write/zones.h"

namespace tailrace::vortex {
namespace {

/// The most decoded bytes of a chunk of more than one row.
constexpr uint64_t kChunkBytes = 4 * kMiB;

/// A reader decodes a whole dictionary for any one row, and the writer holds it.
constexpr uint64_t kMostEntryBytes = 8 * kMiB;

/// Numbers have dictionaries in each chunk too. One for the row group has to be this much smaller than they are.
constexpr double kLeastGain = 1.04;

/// Whether a chunk of decimals is a dictionary of narrow integers, which a reader has to widen after looking each up.
bool is_narrow_dictionary(const StoredNode& chunk) {
  return chunk.id == "vortex.decimal_byte_parts" && chunk.children.front().id == "vortex.dict";
}

std::vector<RowRange> cut_chunks(const Array& array) {
  const auto fits = [&](RowRange rows, uint64_t bytes) {
    return decoded_bytes(array, rows, Measure::kAtMost) <= bytes ||
           decoded_bytes(array, rows, Measure::kExact) <= bytes;
  };
  std::vector<RowRange> chunks;
  for (uint64_t begin = 0; begin < array.size(); begin = chunks.back().end) {
    uint64_t rows = std::min(array.size() - begin, kChunkRows - begin % kChunkRows);
    while (rows > 1 && !fits({begin, begin + rows}, kChunkBytes)) rows = std::bit_floor(rows - 1);
    if (rows == 1 && !fits({begin, begin + 1}, limits::kValueBytes)) {
      fail(ErrorCode::kLimit, "a value takes more than the {} bytes that one may", limits::kValueBytes);
    }
    chunks.push_back({begin, begin + rows});
  }
  return chunks;
}

Statistics summarize_coded(const CodedGroup& coded, const Field& field, RowRange rows) {
  const uint32_t* codes = coded.codes.values.as<uint32_t>().data() + rows.begin;
  const BitView valid =
      coded.codes.null_count == 0 ? BitView() : coded.codes.valid_bits().slice(rows.begin, rows.size());
  Column values = coded.entries;
  if (field.type->shape() == Shape::kFixed) {
    Vector<std::byte> gathered(rows.size() * field.width());
    kernels::gather(values.values.data(), values.size, field.width(), {codes, rows.size()}, 0, gathered.data());
    return summarize({rows.size(), 0, Bitmap(valid).finish(), gathered.finish()}, field, {0, rows.size()});
  }

  // The way below goes through all the entries, which a large dictionary would make every zone pay for.
  constexpr uint64_t kMostEntriesPerRow = 4;
  if (field.type->shape() != Shape::kBytes || values.size > kMostEntriesPerRow * rows.size()) {
    Field as_views = field;
    as_views.form.bytes = BytesLayout::kViews;
    const std::unique_ptr<Builder> gathered = Builder::make(as_views, rows.size());
    gathered->mark_nulls(valid);
    gathered->append_gathered(values, {codes, rows.size()});
    return summarize(gathered->finish(), as_views, {0, rows.size()});
  }

  // Strings are costly to compare, so each entry is looked at once, with those that no row uses taken for null.
  Vector<uint8_t> used(values.size, 0);
  const auto mark = [codes, flags = used.data()](uint64_t row) { flags[codes[row]] = 1; };
  if (valid) {
    valid.for_each(true, mark);
  } else {
    for (uint64_t row = 0; row < rows.size(); ++row) mark(row);
  }
  Bitmap used_bits = Bitmap::uninitialized(values.size);
  kernels::mark_in_range(used.data(), used.size(), 1, 1, 0, used_bits.words());
  values.validity = used_bits.finish();
  Statistics summary = summarize(values, field, {0, values.size});
  summary.null_count = valid ? rows.size() - valid.count_set() : 0;
  return summary;
}

class GroupCompressor {
 public:
  GroupCompressor(const Leaf& leaf, const Array& array, uint64_t first_row, Schemes schemes)
      : leaf_(leaf), array_(array), first_row_(first_row), compressor_(leaf.field, schemes) {}

  CompressedGroup compress() {
    if (leaf_.keeps_entries && keep_dictionary()) return std::move(group_);

    const std::vector<RowRange> chunks = cut_chunks(array_);
    Column chunk = decode(array_, chunks.front(), leaf_.decoded);
    if (!leaf_.keeps_entries && try_dictionary(chunk, chunks)) return std::move(group_);
    for (size_t index = 0; index < chunks.size(); ++index) {
      if (index > 0) chunk = decode(array_, chunks[index], leaf_.decoded);
      add_zones(chunks[index], [&](RowRange rows) { return summarize(chunk, leaf_.decoded, rows); });
      if (index == group_.chunks.size()) group_.chunks.push_back({chunk.size, compressor_.compress(chunk)});
    }
    return std::move(group_);
  }

 private:
  /// `summarize_part` is given rows that count from the start of `rows`.
  template <class Summarize>
  void add_zones(RowRange rows, const Summarize& summarize_part) {
    const uint64_t origin = first_row_ + rows.begin;
    for_each_zone_part({origin, origin + rows.size()}, [&](RowRange part) {
      group_.zones.push_back({part, summarize_part(RowRange{part.begin - origin, part.end - origin})});
    });
  }

  bool keep_dictionary() {
    Field as_dictionary = leaf_.decoded;
    as_dictionary.form.dictionary = NumberType::kU32;
    as_dictionary.form.ordered = true;
    Column codes = decode(array_, array_.all_rows(), as_dictionary);
    const std::shared_ptr<const Dictionary> dictionary = std::exchange(codes.dictionary, nullptr);
    if (dictionary->values.size == 0) return false;
    adopt({dictionary->values, std::move(codes), dictionary->id});
    return true;
  }

  /// For numbers, the cost to beat is found by compressing the first chunk, which is kept in case the dictionary loses.
  DictionaryCosts dictionary_costs(const Column& first, unsigned width) {
    if (width == DistinctValues::kStrings) return string_dictionary_costs(first);
    group_.chunks.push_back({first.size, compressor_.compress(first)});
    const double row_bits = 8.0 * stored_bytes(group_.chunks.front().array) / first.size;
    const double entry_bits = std::min(8.0 * width, 2 * row_bits);
    // The row group's entries would be widened only once, so there it wins a near tie.
    constexpr double kNearTie = 1.02;
    if (is_narrow_dictionary(group_.chunks.front().array))
      return {.row_bits = row_bits * kNearTie, .entry_bits = entry_bits};
    return {.row_bits = row_bits / kLeastGain - kLookupCharge, .entry_bits = entry_bits};
  }

  bool try_dictionary(const Column& first, std::span<const RowRange> chunks) {
    const std::optional<unsigned> width = distinct_width(leaf_.field);
    if (!width || (*width != DistinctValues::kStrings && chunks.size() == 1)) return false;
    const std::optional<uint64_t> most =
        affordable_entries(first, *width, array_.size(), dictionary_costs(first, *width));
    if (!most) return false;

    DistinctValues distinct(*width, {.entries = *most, .bytes = kMostEntryBytes});
    Vector<uint32_t> codes(array_.size());
    Bitmap valid(array_.size(), true);
    for (const RowRange rows : chunks) {
      const Column chunk = rows.begin == 0 ? first : decode(array_, rows, leaf_.decoded);
      if (distinct.encode(chunk, {0, chunk.size}, &codes[rows.begin]) < chunk.size) return false;
      if (chunk.null_count != 0) valid.and_with(chunk.valid_bits(), rows.begin);
    }
    const uint64_t null_count = valid.size() - valid.view().count_set();
    group_.chunks.clear();
    adopt(
        {distinct.entries(), {array_.size(), null_count, null_count == 0 ? Buffer() : valid.finish(), codes.finish()}});
    return true;
  }

  void adopt(CodedGroup coded) {
    add_zones(array_.all_rows(), [&](RowRange rows) { return summarize_coded(coded, leaf_.decoded, rows); });
    group_.coded = std::move(coded);
  }

  const Leaf& leaf_;
  const Array& array_;
  uint64_t first_row_;
  Compressor compressor_;
  CompressedGroup group_;
};

}  // namespace

CompressedGroup compress_group(const Leaf& leaf, const Array& array, uint64_t first_row, Schemes schemes) {
  return GroupCompressor(leaf, array, first_row, schemes).compress();
}

}  // namespace tailrace::vortex
