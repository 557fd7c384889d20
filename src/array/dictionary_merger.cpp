#include "array/dictionary_merger.h"

#include "array/plain.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

void append_integer(uint64_t value, Vector<std::byte>& key) { store(key.extend(sizeof(value)), value); }

/// Appends bytes that are equal exactly for equal values. The column is in its working form.
void append_key(const Column& column, const Field& field, uint64_t row, Vector<std::byte>& key) {
  const Type& type = *field.type;
  const bool valid = type.shape() != Shape::kNull && column.is_valid(row);
  key.push_back(std::byte{valid});
  if (!valid) return;
  const auto append_elements = [&](uint64_t begin, uint64_t end) {
    for (uint64_t element = begin; element < end; ++element) {
      append_key(column.children[0], type.element(), element, key);
    }
  };
  switch (type.shape()) {
    case Shape::kNull: return;
    case Shape::kBits: return key.push_back(std::byte{column.bits()[row]});
    case Shape::kFixed: return key.append(column.values.span().subspan(row * field.width(), field.width()));
    case Shape::kBytes:
      append_integer(column.string_at(row).size(), key);
      return key.append(bytes_of(column.string_at(row)));
    case Shape::kList: {
      const std::span<const int64_t> offsets = column.offsets.as<int64_t>();
      append_integer(offsets[row + 1] - offsets[row], key);
      return append_elements(offsets[row], offsets[row + 1]);
    }
    case Shape::kFixedList: return append_elements(row * type.fixed_size, (row + 1) * type.fixed_size);
    case Shape::kStruct:
      for (size_t i = 0; i < type.fields.size(); ++i) append_key(column.children[i], type.fields[i], row, key);
  }
}

/// What the hash table can take: numbers and strings as they are, and for other values a string of each.
Column keys_of(const Column& column, const Field& field) {
  if (field.type->shape() == Shape::kFixed || field.type->shape() == Shape::kBytes) return column;
  Vector<std::byte> bytes;
  Vector<uint64_t> offsets(1, 0);
  for (uint64_t row = 0; row < column.size; ++row) {
    append_key(column, field, row, bytes);
    offsets.push_back(bytes.size());
  }
  return {.size = column.size,
          .null_count = column.null_count,
          .validity = column.validity,
          .offsets = offsets.finish(),
          .data = {bytes.finish()},
          .layout = BytesLayout::kOffsets64};
}

}  // namespace

DictionaryMerger::DictionaryMerger(Field entries)
    : entries_(std::move(entries)),
      working_(working_form(entries_)),
      distinct_(entries_.type->shape() == Shape::kFixed ? entries_.width() : DistinctValues::kStrings),
      builder_(Builder::make(entries_, 0)) {}

void DictionaryMerger::add(const Array& values, const Selection& rows, BitView valid, uint32_t* codes) {
  if (rows.empty() || entries_.type->shape() == Shape::kNull) {
    return static_cast<void>(std::fill_n(codes, rows.size(), 0));
  }
  const std::unique_ptr<Builder> decoder = Builder::make(working_, rows.size());
  decoder->mark_nulls(valid);
  decoder->append_values_of(values, rows);
  const Column column = decoder->finish();

  uint64_t next_code = size();
  if (distinct_.encode(keys_of(column, working_), {0, column.size}, codes) != column.size) {
    throw Overflow("a dictionary has more than 2^32 - 1 entries");
  }
  // Codes are handed out in order, so the first row with the next code holds the next entry.
  Vector<uint32_t> firsts;
  for (uint64_t row = 0; next_code < size(); ++row) {
    if (codes[row] != next_code || !column.is_valid(row)) continue;
    firsts.push_back(row);
    ++next_code;
  }
  if (!firsts.empty()) {
    column_array(column, working_)->append_to(Selection::from_offsets(0, std::move(firsts)), *builder_);
  }
}

bool codes_can_index(NumberType codes, uint64_t count) {
  return count == 0 || count - 1 <= low_bits(8 * width_of(codes) - is_signed_integer(codes));
}

Buffer narrow_codes(Vector<uint32_t> codes, NumberType type) {
  const unsigned width = width_of(type);
  if (width == sizeof(uint32_t)) return codes.finish();
  Vector<std::byte> narrow(codes.size() * width);
  kernels::resize_integers(codes.data(), sizeof(uint32_t), false, codes.size(), narrow.data(), width);
  return narrow.finish();
}

}  // namespace tailrace
