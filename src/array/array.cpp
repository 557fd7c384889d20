#include "array/array.h"

#include <limits>

#include "array/builder.h"
#include "array/fixed_array.h"
#include "array/plain.h"
#include "array/value_test.h"
#include "base/assert.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

/// A field of a struct array that does not hold its fields apart: the struct's rows are decoded, and the field is kept.
class DecodedField final : public Array {
 public:
  DecodedField(ArrayPtr parent, size_t index)
      : Array(parent->encoding(), with_nullable(parent->type()->fields[index].type, true), parent->size()),
        parent_(std::move(parent)),
        form_(working_form({.type = parent_->type()})),
        index_(index) {}

  Bitmap validity(const Selection& rows) const override { return decoded(rows)->validity(RowRange{0, rows.size()}); }

  void append_values(const Selection& rows, Builder& out) const override {
    decoded(rows)->append_values(RowRange{0, rows.size()}, out);
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    if (measure == Measure::kAtMost) return parent_->variable_bytes(rows, measure);
    return decoded(rows)->variable_bytes(RowRange{0, rows.size()}, measure);
  }

 private:
  ArrayPtr decoded(const Selection& rows) const {
    return column_array(decode(*parent_, rows, form_).children[index_], form_.type->fields[index_]);
  }

  ArrayPtr parent_;
  Field form_;
  size_t index_;
};

/// Whether `valid` has a null in a row that the parents, which may have none, do not.
bool has_new_nulls(BitView valid, BitView parents) {
  Bitmap nulls(valid);
  nulls.invert();
  if (parents) nulls.and_with(parents);
  return nulls.view().count_set() != 0;
}

}  // namespace

void Array::append_to(const Selection& rows, Builder& out) const {
  if (rows.empty()) return;
  TAILRACE_ASSERT(rows.bounds().end <= size_);
  const Bitmap valid = validity(rows);
  TAILRACE_ASSERT(valid.empty() || valid.size() == rows.size());
  if (!valid.empty() && !type_->nullable && has_new_nulls(valid.view(), out.pending_validity(rows.size()))) {
    reject("found a null in \"{}\", whose type {} is not nullable", out.field().name, type_->to_string());
  }
  out.mark_nulls(valid.view());
  out.append_values_of(*this, rows);
}

void Array::append_values(const Selection& rows, Builder& out) const {
  out.as<FixedBuilder>().append_read(*this, rows);
}

void Array::read_fixed(const Selection& rows, FixedSpan out) const {
  if (rows.empty()) return;
  const bool is_decimal = type_->kind == Kind::kDecimal;
  TAILRACE_ASSERT(is_decimal || out.width == type_->width());
  const Field as{.type = type_, .form = {.decimal_width = static_cast<uint8_t>(is_decimal ? out.width : 0)}};
  FixedBuilder builder(as, out);
  append_values(rows, builder);
}

uint64_t Array::variable_bytes(const Selection&, Measure) const { return 0; }

std::optional<Coded> Array::coded(const Selection&, const Field&) const { return std::nullopt; }

Bitmap Array::test(const ValueTest& test, const Selection& rows) const {
  // Each piece is tested while it is in cache.
  constexpr uint64_t kPieceRows = 4 * kBlockRows;
  Bitmap passed = Bitmap::uninitialized(rows.size());
  if (const auto range = test.as_range(); range && type_->has_integer()) {
    const RangeMatcher matcher(*type_, type_->width(), *range);
    alignas(64) uint64_t values[kBlockRows];
    rows.for_each_block(sizeof(values) / type_->width(), [&](const Selection& block, uint64_t position) {
      read_fixed(block, {reinterpret_cast<std::byte*>(values), type_->width()});
      matcher.mark(values, block.size(), passed.words() + position / 64);
    });
    return passed;
  }
  rows.for_each_block(kPieceRows, [&](const Selection& piece, uint64_t position) {
    const Bitmap matches = test.matches(decode(*this, piece, test.field()));
    std::copy_n(matches.words(), matches.word_count(), passed.words() + position / 64);
  });
  return passed;
}

ArrayPtr Array::field(size_t index) const { return std::make_shared<DecodedField>(shared_from_this(), index); }

uint64_t Array::chunk_end(uint64_t) const { return size_; }

Column decode(const Array& array, const Selection& rows, const Field& as, StoreMode store_mode) {
  const auto builder = Builder::make(as, rows.size());
  builder->set_store_mode(store_mode);
  array.append_to(rows, *builder);
  return builder->finish();
}

Bitmap read_bits(const Array& array, const Selection& rows) {
  if (rows.empty()) return {};
  const Field as{.type = array.type()};
  BitsBuilder builder(as, rows.size());
  array.append_values(rows, builder);
  return builder.release_bits();
}

void read_resized(const Array& array, const Selection& rows, FixedSpan out) {
  const unsigned width = array.type()->width();
  if (width == out.width) return array.read_fixed(rows, out);
  alignas(64) uint64_t stored[kBlockRows];
  for_each_aligned_block(rows, [&](const Selection& block, uint64_t position) {
    array.read_fixed(block, {reinterpret_cast<std::byte*>(stored), width});
    const bool is_signed = is_signed_integer(array.type()->number);
    kernels::resize_integers(stored, width, is_signed, block.size(), out.from(position).data, out.width);
  });
}

template <class T>
T read_indices(const Array& array, const Selection& rows, T* out) {
  const Type& type = *array.type();
  if (rows.empty()) return 0;
  if (type.width() == sizeof(T) && is_unsigned(type.number)) {
    array.read_fixed(rows, out);
    return std::numeric_limits<T>::max();
  }
  T greatest = 0;
  alignas(64) uint64_t stored[kBlockRows];
  for_each_aligned_block(rows, [&](const Selection& block, uint64_t position) {
    array.read_fixed(block, {reinterpret_cast<std::byte*>(stored), type.width()});
    const std::span<T> indices(out + position, block.size());
    greatest = std::max(greatest, kernels::to_indices(stored, type.width(), !is_unsigned(type.number), indices));
  });
  return greatest;
}

template uint32_t read_indices(const Array&, const Selection&, uint32_t*);
template uint64_t read_indices(const Array&, const Selection&, uint64_t*);

uint64_t index_at(const Array& array, uint64_t row) {
  uint64_t value = 0;
  read_indices(array, RowRange{row, row + 1}, &value);
  return value;
}

uint64_t decoded_bytes(const Array& array, const Selection& rows, Measure measure) {
  const uint64_t fixed = saturating_multiply(rows.size(), fixed_bytes_per_row(*array.type()));
  if (rows.empty() || !has_variable_bytes(*array.type())) return fixed;
  return saturating_add(fixed, array.variable_bytes(rows, measure));
}

uint64_t fixed_bytes_per_row(const Type& type) {
  // Nothing counts as less than a byte, so that a limit on bytes is also one on work.
  uint64_t bytes = 0;
  switch (type.shape()) {
    case Shape::kNull:
    case Shape::kBits: break;
    case Shape::kFixed: return type.width();
    case Shape::kBytes:
    case Shape::kList: return sizeof(uint64_t);
    case Shape::kFixedList:
      bytes = saturating_multiply(type.fixed_size, fixed_bytes_per_row(*type.element().type));
      break;
    case Shape::kStruct:
      for (const Field& field : type.fields) bytes = saturating_add(bytes, fixed_bytes_per_row(*field.type));
  }
  return std::max<uint64_t>(bytes, 1);
}

bool has_variable_bytes(const Type& type) {
  if (type.shape() == Shape::kBytes || type.shape() == Shape::kList) return true;
  return std::ranges::any_of(type.fields, [](const Field& field) { return has_variable_bytes(*field.type); });
}

}  // namespace tailrace
