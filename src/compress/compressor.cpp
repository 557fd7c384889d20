#include "compress/compressor.h"

#include "array/plain.h"
#include "compress/booleans.h"
#include "compress/dictionary.h"
#include "compress/gaps.h"
#include "compress/numbers.h"
#include "compress/strings.h"
#include "compress/timestamps.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

StoredNode compress_column(const Column& column, const Field& field, Cascade cascade);

/// The nulls that are stored, which are none if the field cannot have any.
BitView stored_nulls(const Column& column, const Field& field) {
  return field.type->nullable ? column.valid_bits() : BitView();
}

StoredValidity validity_of(const Column& column, const Field& field, Cascade cascade) {
  return compress_validity(stored_nulls(column, field), cascade);
}

/// `column` with nulls also in the rows that are clear in `shown`, so that what lies beneath a null is never stored.
Column hide_rows(Column column, BitView shown) {
  if (!shown || column.null_count == column.size) return column;
  Bitmap valid(shown);
  if (!column.validity.empty()) valid.and_with(column.valid_bits());
  column.null_count = column.size - valid.view().count_set();
  column.validity = valid.finish();
  return column;
}

/// Fixed-width values in which null rows repeat a neighbour.
Buffer filled_values(const Column& column, unsigned width) {
  if (column.null_count == column.size) return Vector<std::byte>(column.size * width, std::byte{0}).finish();
  return with_gaps_filled(column.values.slice(0, column.size * width), width, column.valid_bits());
}

Numbers numbers_of(const Column& column, const Field& field, NumberType type) {
  return {type, filled_values(column, width_of(type)), stored_nulls(column, field)};
}

StoredNode store_coded(const Column& codes, const Column& entries, const Field& field, Cascade cascade) {
  Field entry_field = field;
  entry_field.form.dictionary.reset();
  const Numbers numbers = numbers_of(codes, field, NumberType::kU32);
  return store_dict(compress_narrowed(numbers, for_codes(cascade)), static_cast<bool>(numbers.valid),
                    compress_column(entries, entry_field, for_entries(cascade)), entries.size);
}

/// For strings and wide decimals. Numbers have dictionaries among their own schemes.
std::optional<StoredNode> try_as_dictionary(const Column& column, const Field& field, DictionaryCosts costs,
                                            Cascade cascade) {
  if (!cascade.allows(Scheme::kDictionary)) return std::nullopt;
  const std::optional<CodedRows> coded = try_dictionary(column, *distinct_width(field), costs, cascade);
  if (!coded) return std::nullopt;
  if (coded->entries.size == 1 && !stored_nulls(column, field)) {
    return store_constant(serialize_scalar(coded->entries, 0, field));
  }
  const Column codes{column.size, column.null_count, column.validity, coded->codes};
  return store_coded(codes, coded->entries, field, cascade);
}

StoredNode compress_booleans(const Column& column, const Field& field, Cascade cascade) {
  Bitmap bits(column.bits());
  if (!column.validity.empty()) bits.and_with(column.valid_bits());
  StoredValidity validity = validity_of(column, field, cascade);
  return validity ? store_bool(bits.finish(), std::move(validity)) : compress_bits(bits.view(), cascade);
}

/// The values at `to_width`, if they all fit it.
std::optional<Buffer> narrow_exactly(const Buffer& values, unsigned width, unsigned to_width) {
  const uint64_t count = values.size() / width;
  Vector<std::byte> narrow(count * to_width);
  Vector<std::byte> restored(std::min(count, kBlockRows) * width);
  for (uint64_t begin = 0; begin < count; begin += kBlockRows) {
    const uint64_t rows = std::min(kBlockRows, count - begin);
    const std::byte* wide = values.data() + begin * width;
    kernels::resize_integers(wide, width, true, rows, &narrow[begin * to_width], to_width);
    kernels::resize_integers(&narrow[begin * to_width], to_width, true, rows, restored.data(), width);
    if (std::memcmp(wide, restored.data(), rows * width) != 0) return std::nullopt;
  }
  return narrow.finish();
}

StoredNode compress_decimals(const Column& column, const Field& field, Cascade cascade) {
  const unsigned width = field.width();
  const Buffer values = filled_values(column, width);
  if (const std::optional<Buffer> words = width <= 8 ? values : narrow_exactly(values, width, 8)) {
    const Numbers unscaled{signed_type(std::min(width, 8U)), *words, stored_nulls(column, field)};
    return store_decimal_parts(compress_narrowed(unscaled, cascade));
  }
  const std::optional<Buffer> halves = width == 32 ? narrow_exactly(values, width, 16) : std::nullopt;
  const unsigned stored_width = halves ? 16 : width;
  const DictionaryCosts costs{.row_bits = 7.0 * stored_width, .entry_bits = 8.0 * stored_width};
  if (std::optional<StoredNode> node = try_as_dictionary(column, field, costs, cascade)) return std::move(*node);
  return store_decimal(halves.value_or(values), stored_width, validity_of(column, field, cascade));
}

StoredNode compress_bytes(const Column& column, const Field& field, Cascade cascade) {
  std::optional<StoredNode> node = try_as_dictionary(column, field, string_dictionary_costs(column), cascade);
  return node ? std::move(*node) : compress_strings(column, *field.type, cascade);
}

std::string null_scalar(const Column& column, const Field& field) {
  uint64_t row = 0;
  while (column.is_valid(row)) ++row;
  return serialize_scalar(column, row, field);
}

bool is_mostly_null(const Column& column, const Field& field) {
  constexpr uint64_t kRowsPerValue = 16;
  const uint64_t values = column.size - column.null_count;
  return field.type->nullable && column.size > 0 && kRowsPerValue * values <= column.size;
}

/// Booleans, numbers, decimals and strings, and the numbers that dates and times are stored as.
StoredNode compress_flat(const Column& column, const Field& field, Cascade cascade) {
  const Type& type = *field.type;
  if (is_mostly_null(column, field)) {
    if (column.null_count == column.size) return store_constant(null_scalar(column, field));
    if (cascade.allows(Scheme::kSparse) && type.kind != Kind::kBool) {
      const BitView valid = column.valid_bits();
      const Column values = decode(*column_array(column, field), Selection::from_mask(valid), field);
      const Cascade for_positions = cascade.below(Scheme::kSparse, 0).only(kPositionSchemes);
      return store_sparse(null_scalar(column, field),
                          {values.size, compress_indices(positions_of(valid), for_positions),
                           compress_flat(values, field, cascade.below(Scheme::kSparse, 1))});
    }
  }
  if (type.kind == Kind::kBool) return compress_booleans(column, field, cascade);
  if (type.kind == Kind::kDecimal) return compress_decimals(column, field, cascade);
  if (type.shape() == Shape::kBytes) return compress_bytes(column, field, cascade);
  return compress_numbers(numbers_of(column, field, type.number), cascade);
}

StoredNode compress_temporal(const Column& column, const Field& field, Cascade cascade) {
  if (field.type->kind == Kind::kTimestamp && !is_mostly_null(column, field)) {
    return compress_timestamps(numbers_of(column, field, NumberType::kI64), field.type->unit, cascade);
  }
  return store_extension(compress_flat(column, field, cascade));
}

std::vector<StoredNode> compress_fields(const Column& column, const Field& field, Cascade cascade) {
  std::vector<StoredNode> nodes;
  nodes.reserve(column.children.size());
  for (uint32_t i = 0; i < column.children.size(); ++i) {
    const Column shown = hide_rows(column.children[i], column.valid_bits());
    nodes.push_back(compress_column(shown, field.type->fields[i], cascade.part(i)));
  }
  return nodes;
}

StoredNode compress_fixed_lists(const Column& column, const Field& field, Cascade cascade) {
  const uint64_t size = field.type->fixed_size;
  Bitmap shown;
  if (column.null_count != 0) {
    shown = Bitmap(column.size * size, true);
    column.valid_bits().for_each(false, [&](uint64_t row) { shown.fill(row * size, (row + 1) * size, false); });
  }
  const Column elements = hide_rows(column.children[0], shown.view());
  return store_fixed_list(compress_column(elements, field.type->element(), cascade.part(0)),
                          validity_of(column, field, cascade));
}

/// The lists that hide_rows() has made null may still have elements, which decoding them again drops.
Column without_hidden_elements(const Column& column, const Field& field) {
  const int64_t* offsets = column.offsets.as<int64_t>().data();
  bool hides_elements = false;
  column.valid_bits().for_each(false, [&](uint64_t row) { hides_elements |= offsets[row] != offsets[row + 1]; });
  if (!hides_elements) return column;
  Field nullable = field;
  nullable.type = with_nullable(field.type, true);
  return decode(*column_array(column, nullable), RowRange{0, column.size}, nullable);
}

StoredNode compress_lists(const Column& column, const Field& field, Cascade cascade) {
  const std::span<const uint64_t> offsets = column.offsets.as<uint64_t>().first(column.size + 1);
  const Column& elements = column.children[0];
  StoredNode element_node = compress_column(elements, field.type->element(), cascade.part(0));
  const auto compress_offsets = [&](uint64_t count) {
    const Numbers numbers{NumberType::kU64, column.offsets.slice(0, count * sizeof(uint64_t))};
    return compress_narrowed(numbers, cascade.part(1).without({Scheme::kDictionary, Scheme::kRle}), elements.size);
  };
  StoredValidity validity = validity_of(column, field, cascade);
  if (field.type->kind == Kind::kList) {
    return store_list(std::move(element_node), elements.size, compress_offsets(column.size + 1), std::move(validity));
  }
  Vector<uint32_t> sizes(column.size);
  kernels::subtract(offsets.data() + 1, offsets.data(), column.size, sizes.data());
  return store_map(store_list_view(std::move(element_node), elements.size, compress_offsets(column.size),
                                   compress_indices(std::move(sizes), cascade.part(2)), std::move(validity)));
}

StoredNode compress_column(const Column& column, const Field& field, Cascade cascade) {
  if (column.dictionary) return store_coded(column, column.dictionary->values, field, cascade);
  switch (field.type->kind) {
    case Kind::kNull: return store_null();
    case Kind::kDate:
    case Kind::kTime:
    case Kind::kTimestamp: return compress_temporal(column, field, cascade);
    case Kind::kList:
    case Kind::kMap: return compress_lists(without_hidden_elements(column, field), field, cascade);
    case Kind::kFixedList: return compress_fixed_lists(column, field, cascade);
    case Kind::kFixedBinary: return store_extension(compress_fixed_lists(column, field, cascade));
    case Kind::kStruct:
      return store_struct(compress_fields(column, field, cascade), validity_of(column, field, cascade));
    case Kind::kVariant:
      return store_variant(compress_fields(column, field, cascade), validity_of(column, field, cascade));
    default: return compress_flat(column, field, cascade);
  }
}

}  // namespace

StoredNode Compressor::compress(const Column& chunk) { return compress_column(chunk, field_, {allowed_, choices_}); }

Field compression_form(Field field) {
  return transform_fields(std::move(field), [](Field& part) {
    const bool keeps_entries = part.form.dictionary && part.form.ordered && can_keep_entries(part);
    part.form = {.bytes = BytesLayout::kAny, .list = ListLayout::kOffsets64, .ordered = keeps_entries};
    if (keeps_entries) part.form.dictionary = NumberType::kU32;
    // The digits that 32 and 64 bits always hold.
    if (part.type->kind == Kind::kDecimal && part.type->precision <= 18) {
      part.form.decimal_width = part.type->precision <= 9 ? 4 : 8;
    }
  });
}

bool can_keep_entries(const Field& field) {
  const Type& type = *field.type;
  // That is how fixed-size binaries are stored.
  const bool is_fixed_numbers = type.shape() == Shape::kFixedList && type.element().type->has_number();
  return distinct_width(field) || type.kind == Kind::kBool || is_fixed_numbers;
}

std::optional<unsigned> distinct_width(const Field& field) {
  if (field.type->shape() == Shape::kBytes) return DistinctValues::kStrings;
  if (field.type->shape() == Shape::kFixed) return field.width();
  return std::nullopt;
}

}  // namespace tailrace
