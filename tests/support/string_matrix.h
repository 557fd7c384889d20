// Strings in every encoding, under every lazy operator, beside a plain model of what they should decode to.
// The tests and the benchmark of the string matrix share it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "array/bytes_builder.h"
#include "array/operators.h"
#include "array/plain.h"
#include "codecs/zstd.h"
#include "compress/fsst.h"
#include "compress/onpair.h"
#include "encodings/serialize.h"

namespace tailrace::testing {

using StringRows = std::vector<std::optional<std::string>>;

/// `make` builds the arrays afresh, so that nothing which one decoding has cached helps the next.
struct ModelledStrings {
  std::function<ArrayPtr()> make;
  StringRows rows;
};

constexpr const char* kStringEncodings[] = {"offset", "view", "fsst", "onpair", "zstd"};
constexpr const char* kStringStructures[] = {"flat", "dict", "chunked"};
constexpr const char* kStringOperators[] = {"identity", "filter", "take", "slice", "mask", "zip"};

inline Column string_column(const StringRows& rows, BytesLayout layout) {
  const Field field{.type = utf8_type(true), .form = {.bytes = layout}};
  BytesBuilder builder(field, rows.size());
  for (const auto& row : rows) {
    builder.mark_nulls(Bitmap(1, row.has_value()).view());
    builder.append(row.value_or(""));
  }
  return builder.finish();
}

inline StringRows rows_of(const Column& strings) {
  StringRows rows(strings.size);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (strings.is_valid(i)) rows[i] = strings.string_at(i);
  }
  return rows;
}

template <class T>
StoredIntegers stored_integers(std::span<const T> values) {
  return {unsigned_type(sizeof(T)), store_primitive(Buffer::copy_of(std::as_bytes(values)), sizeof(T))};
}

inline std::vector<ZstdFrame> zstd_frames(const StringRows& rows, size_t frame_values) {
  std::vector<ZstdFrame> frames;
  for (size_t row = 0; row < rows.size();) {
    Vector<std::byte> plain;
    uint64_t count = 0;
    for (; row < rows.size() && count < frame_values; ++row) {
      if (!rows[row]) continue;
      store(plain.extend(sizeof(uint32_t)), static_cast<uint32_t>(rows[row]->size()));
      plain.append(bytes_of(*rows[row]));
      ++count;
    }
    Vector<std::byte> compressed;
    zstd_compress(plain, 3, compressed);
    if (count > 0) frames.push_back({compressed.finish(), plain.size(), count});
  }
  return frames;
}

inline StoredNode store_strings(std::string_view encoding, const StringRows& rows, size_t frame_values) {
  const Column column = string_column(rows, encoding == "view" ? BytesLayout::kViews : BytesLayout::kOffsets32);
  const StoredValidity validity = column.validity.empty() ? StoredValidity() : store_bool(column.validity);
  if (encoding == "view") return store_varbinview(column.data, column.values, validity);
  if (encoding == "offset")
    return store_varbin(column.data[0], stored_integers(column.offsets.as<uint32_t>()), validity);
  if (encoding == "zstd") return store_zstd(zstd_frames(rows, frame_values), validity);
  if (encoding == "fsst") {
    const FsstTable table = FsstTable::train(column);
    CodedStrings<uint8_t> coded = table.compress(column);
    return store_fsst(table.symbols(), table.symbol_lengths(), coded.codes.finish(),
                      stored_integers<uint32_t>(coded.lengths), stored_integers<uint32_t>(coded.code_offsets),
                      validity);
  }
  const OnPairTable table = OnPairTable::train(column, true);
  const CodedStrings<uint16_t> coded = table.compress(column);
  return store_onpair({table.tokens(), table.token_count(), stored_integers(table.token_offsets()), coded.codes.size(),
                       stored_integers<uint16_t>(coded.codes), stored_integers<uint32_t>(coded.code_offsets),
                       stored_integers<uint32_t>(coded.lengths)},
                      validity);
}

inline ModelledStrings string_leaf(std::string_view encoding, const StringRows& rows, bool nullable,
                                   size_t frame_values) {
  const auto make = [node = store_strings(encoding, rows, frame_values), nullable, size = rows.size()] {
    return parse_array(node, utf8_type(nullable), size);
  };
  return {make, rows};
}

/// Row i is `input[indices[i]]`.
template <class Index>
ModelledStrings taken(const ModelledStrings& input, const std::vector<Index>& indices) {
  const ArrayPtr codes = fixed_array(number_type(unsigned_type(sizeof(Index))), indices.size(),
                                     Buffer::copy_of(std::as_bytes(std::span(indices))), sizeof(Index));
  ModelledStrings result{[make = input.make, codes] { return take(make(), codes); }};
  for (const Index index : indices) result.rows.push_back(input.rows[index]);
  return result;
}

inline ModelledStrings concatenated(const std::vector<ModelledStrings>& chunks) {
  ModelledStrings result{[chunks] {
    std::vector<ArrayPtr> arrays;
    arrays.reserve(chunks.size());
    for (const ModelledStrings& chunk : chunks) arrays.push_back(chunk.make());
    const bool nullable = std::ranges::any_of(arrays, [](const ArrayPtr& array) { return array->type()->nullable; });
    return concatenate(utf8_type(nullable), std::move(arrays));
  }};
  for (const ModelledStrings& chunk : chunks)
    result.rows.insert(result.rows.end(), chunk.rows.begin(), chunk.rows.end());
  return result;
}

inline ModelledStrings sliced(const ModelledStrings& input, RowRange rows) {
  return {[make = input.make, rows] { return select(make(), rows); },
          {input.rows.begin() + rows.begin, input.rows.begin() + rows.end}};
}

inline Buffer bits_where(size_t size, const std::function<bool(size_t)>& is_set) {
  Bitmap bits(size, false);
  for (size_t i = 0; i < size; ++i) bits.set(i, is_set(i));
  return bits.finish();
}

inline ModelledStrings filtered(const ModelledStrings& input, const Buffer& keep) {
  const BitView bits(keep.data(), 0, input.rows.size());
  ModelledStrings result{[make = input.make, keep, bits] { return select(make(), Selection::from_mask(bits)); }};
  bits.for_each(true, [&](uint64_t row) { result.rows.push_back(input.rows[row]); });
  return result;
}

/// Where `keep` is clear, a mask gives null and a zip gives `replacement`.
inline ModelledStrings replaced(ModelledStrings input, const Buffer& keep,
                                const std::optional<std::string>& replacement) {
  const uint64_t size = input.rows.size();
  const ArrayPtr condition = bool_array(bool_type(), size, keep, 0);
  const ArrayPtr other =
      column_array(string_column({replacement}, BytesLayout::kOffsets32), {.type = utf8_type(!replacement)});
  BitView(keep.data(), 0, size).for_each(false, [&](uint64_t row) { input.rows[row] = replacement; });
  input.make = [make = input.make, condition, other, size, zips = replacement.has_value()] {
    return zips ? zip(condition, make(), repeat(other, size)) : mask(make(), condition);
  };
  return input;
}

/// One of kStringStructures, of `size` rows, over leaves that `leaf(rows)` makes.
inline ModelledStrings structured(std::string_view structure, size_t size, size_t dictionary_size,
                                  const std::function<ModelledStrings(size_t)>& leaf) {
  if (structure == "flat") return leaf(size);
  if (structure == "chunked") return concatenated(std::vector(4, leaf(size / 4)));
  std::vector<uint16_t> codes(size);
  for (size_t i = 0; i < size; ++i) codes[i] = i % dictionary_size;
  return taken(leaf(dictionary_size), codes);
}

/// One of kStringOperators.
inline ModelledStrings operated(std::string_view name, const ModelledStrings& input) {
  const size_t size = input.rows.size();
  if (name == "filter") return filtered(input, bits_where(size, [](size_t i) { return i % 2 == 0; }));
  if (name == "slice") return sliced(input, {size / 4, 3 * size / 4});
  if (name == "take") {
    std::vector<uint64_t> even;
    for (size_t i = 0; i < size; i += 2) even.push_back(i);
    return taken(input, even);
  }
  if (name == "identity") return input;
  const Buffer keep = bits_where(size, [](size_t i) { return i % 3 != 0; });
  return replaced(input, keep, name == "zip" ? std::optional<std::string>("replacement") : std::nullopt);
}

/// Calls `visit(encoding, structure, operator, nullable, input)` for the 180 inputs and the 24 nested ones, whose
/// operator is spelt as "outer-inner". `leaf(encoding, rows, nullable)` makes the leaves.
template <class Leaf, class Visit>
void for_each_in_string_matrix(size_t size, size_t dictionary_size, const Leaf& leaf, const Visit& visit) {
  constexpr std::pair<const char*, const char*> kNested[] = {
      {"take", "filter"}, {"filter", "take"}, {"slice", "filter"}, {"filter", "slice"}};
  for (const std::string encoding : kStringEncodings) {
    for (const std::string structure : kStringStructures) {
      for (const bool nullable : {false, true}) {
        const ModelledStrings input =
            structured(structure, size, dictionary_size, [&](size_t rows) { return leaf(encoding, rows, nullable); });
        for (const std::string name : kStringOperators)
          visit(encoding, structure, name, nullable, operated(name, input));
        if (structure != "flat" || encoding == "offset" || encoding == "view") continue;
        for (const auto& [outer, inner] : kNested) {
          visit(encoding, structure, format("{}-{}", outer, inner), nullable, operated(outer, operated(inner, input)));
        }
      }
    }
  }
}

}  // namespace tailrace::testing
