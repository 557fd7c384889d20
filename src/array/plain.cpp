// The plain arrays whose rows have a fixed size. Those of strings and of nested types have files of their own.
#include "array/plain.h"

#include "array/builder.h"
#include "array/decimals.h"
#include "array/fixed_array.h"
#include "array/operators.h"
#include "array/validity.h"
#include "kernels/gather.h"

namespace tailrace {
namespace {

class NullArray final : public Array {
 public:
  NullArray(TypePtr type, uint64_t size) : Array("null", std::move(type), size) {}

  Bitmap validity(const Selection& rows) const override { return {rows.size(), false}; }
  void append_values(const Selection& rows, Builder& out) const override { out.append_placeholders(rows.size()); }
  Bitmap test(const ValueTest&, const Selection& rows) const override { return {rows.size(), false}; }

  ArrayPtr field(size_t index) const override {
    return null_array(with_nullable(type()->fields[index].type, true), size());
  }
};

class BoolArray final : public Array {
 public:
  BoolArray(TypePtr type, uint64_t size, StoredBytes bits, uint64_t first_bit, ArrayPtr validity)
      : Array("bool", std::move(type), size),
        bits_(std::move(bits)),
        first_bit_(first_bit),
        validity_(std::move(validity)) {
    if (bits_.size() < ceil_div(saturating_add(first_bit, size), 8)) {
      reject("{} bytes cannot hold {} bits", bits_.size(), size);
    }
  }

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

  void append_values(const Selection& rows, Builder& out) const override {
    const RowRange bounds = rows.bounds();
    const uint64_t first_byte = (first_bit_ + bounds.begin) / 8;
    bits_.read(first_byte, ceil_div(first_bit_ + bounds.end, 8) - first_byte);
    auto& builder = out.as<BitsBuilder>();
    if (rows.is_range()) return builder.append(BitView(bits_.base_unchecked(), first_bit_ + bounds.begin, rows.size()));
    Bitmap picked = Bitmap::uninitialized(rows.size());
    kernels::gather_bits(bits_.base_unchecked(), first_bit_ + rows.base(), rows.offsets(), picked.words());
    builder.append(std::move(picked));
  }

 private:
  StoredBytes bits_;
  uint64_t first_bit_;
  ArrayPtr validity_;
};

class PlainFixedArray final : public FixedArray {
 public:
  PlainFixedArray(TypePtr type, uint64_t size, const StoredBytes& values, unsigned width, ArrayPtr validity)
      : FixedArray("values", std::move(type), size),
        values_(values.aligned(std::min(width, 8U))),
        width_(width),
        validity_(std::move(validity)) {
    if (values_.size() / width < size) {
      reject("{} bytes cannot hold {} values of {} bytes", values_.size(), size, width);
    }
  }

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

  void append_values(const Selection& rows, Builder& out) const override {
    auto& builder = out.as<FixedBuilder>();
    if (is_decimal() && !out.field().form.check_precision && builder.width() == width_) {
      if (!rows.is_range()) return gather(rows, builder.extend(rows.size()).data);
      return builder.append_borrowed(values_.share(rows[0] * width_, rows.size() * width_));
    }
    if (rows.is_range() && builder.width() == width_) {
      Buffer values = values_.share(rows[0] * width_, rows.size() * width_);
      // Rust wants wide decimals aligned to 16.
      const bool aligned = reinterpret_cast<uintptr_t>(values.data()) % std::min(width_, 16U) == 0;
      if (aligned && (!is_decimal() || fit_precision(*type(), values.data(), rows.size(), width_))) {
        return builder.append_borrowed(std::move(values));
      }
    }
    FixedArray::append_values(rows, out);
  }

 private:
  bool is_decimal() const { return type()->kind == Kind::kDecimal; }

  void read_range(RowRange rows, FixedSpan out) const override {
    const ByteSpan values = values_.read(rows.begin * width_, rows.size() * width_);
    if (is_decimal()) return copy_decimals(*this, rows, values.data(), width_, out);
    std::memcpy(out.data, values.data(), values.size());
  }

  void read_list(const Selection& rows, FixedSpan out) const override {
    if (!is_decimal()) return gather(rows, out.data);
    uint64_t values[kBlockRows];
    rows.for_each_block(sizeof(values) / width_, [&](const Selection& block, uint64_t position) {
      auto* bytes = reinterpret_cast<std::byte*>(values);
      block.is_range()
          ? copy_bytes(bytes, values_.read(block[0] * width_, block.size() * width_).data(), block.size() * width_)
          : gather(block, bytes);
      copy_decimals(*this, block, bytes, width_, out.from(position));
    });
  }

  void gather(const Selection& list, std::byte* out) const {
    if (!values_.is_resident()) {
      for (uint64_t i = 0; i < list.size(); ++i) values_.read(list[i] * width_, width_);
    }
    const std::byte* first = values_.base_unchecked() + list[0] * width_;
    kernels::gather(first, values_.is_resident() ? list.bounds().size() : SIZE_MAX, width_, list.offsets(),
                    list.offsets()[0], out);
  }

  StoredBytes values_;
  unsigned width_;
  ArrayPtr validity_;
};

ArrayPtr offsets_array(const Column& column) {
  const unsigned width = column.offsets.size() / (column.size + 1) >= 8 ? 8 : 4;
  return fixed_array(number_type(unsigned_type(width)), column.size + 1, column.offsets, width);
}

}  // namespace

ArrayPtr null_array(TypePtr type, uint64_t size) { return std::make_shared<NullArray>(std::move(type), size); }

ArrayPtr bool_array(TypePtr type, uint64_t size, StoredBytes bits, uint64_t first_bit, ArrayPtr validity) {
  return std::make_shared<BoolArray>(std::move(type), size, std::move(bits), first_bit, std::move(validity));
}

ArrayPtr fixed_array(TypePtr type, uint64_t size, const StoredBytes& values, unsigned width, ArrayPtr validity) {
  return std::make_shared<PlainFixedArray>(std::move(type), size, values, width, std::move(validity));
}

ArrayPtr column_array(const Column& column, const Field& field) {
  const TypePtr& type = field.type;
  const uint64_t size = column.size;
  ArrayPtr validity = column.validity.empty() ? nullptr : bool_array(bool_type(), size, column.validity, 0);
  if (column.dictionary) {
    const NumberType code_type = *field.form.dictionary;
    Field entries = field;
    entries.form.dictionary.reset();
    return dictionary_array(
        type, fixed_array(number_type(code_type, true), size, column.values, width_of(code_type), validity),
        dictionary_values(column_array(column.dictionary->values, entries), true));
  }
  std::vector<ArrayPtr> children;
  children.reserve(column.children.size());
  for (size_t i = 0; i < column.children.size(); ++i) {
    children.push_back(column_array(column.children[i], type->fields[i]));
  }
  switch (type->shape()) {
    case Shape::kNull: return null_array(type, size);
    case Shape::kBits: return bool_array(type, size, column.values, 0, validity);
    case Shape::kFixed: return fixed_array(type, size, column.values, field.width(), validity);
    case Shape::kList: return list_array(type, offsets_array(column), children[0], validity);
    case Shape::kFixedList: return fixed_list_array(type, size, children[0], validity);
    case Shape::kStruct: return struct_array(type, size, std::move(children), validity);
    case Shape::kBytes: break;
  }
  if (column.layout != BytesLayout::kViews) {
    return offset_strings_array(type, offsets_array(column), column.data[0], validity);
  }
  return view_strings_array(type, size, column.values, {column.data.begin(), column.data.end()}, validity);
}

}  // namespace tailrace
