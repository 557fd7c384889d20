// Comparing two columns with each other.
#include <algorithm>

#include "array/scalar.h"
#include "base/error.h"
#include "expr/condition.h"
#include "expr/tested_form.h"
#include "kernels/integers.h"
#include "values/parse.h"
#include "values/print.h"

namespace tailrace {
namespace {

/// What the values of both sides are turned into.
enum class Domain { kString, kFloat, kInt64, kInt256 };

/// Types of one family can be compared.
Kind family_of(const Type& type) {
  if (has_string_keys(type)) return Kind::kBinary;
  if (type.kind == Kind::kDecimal) return Kind::kNumber;
  return type.kind == Kind::kDate ? Kind::kTimestamp : type.kind;
}

/// What takes the integers of `type` to the finer of its own and the other's scale or unit.
Int256 factor_of(const Type& type, const Type& other) {
  if (family_of(type) != Kind::kNumber) {
    return std::max<int64_t>(1, nanoseconds_per_tick(type.unit) / nanoseconds_per_tick(other.unit));
  }
  const int shift = std::max(0, other.scale - type.scale);
  const int digits = type.kind == Kind::kDecimal ? type.precision : 20;
  if (digits + shift > 76) {
    fail(ErrorCode::kUnsupported, "comparing {} with {} needs more than 76 digits", type.to_string(),
         other.to_string());
  }
  return Int256::power_of_ten(shift);
}

/// One of the two columns.
struct Side {
  size_t index;
  Field form;
  Int256 factor = 1;

  bool fits_int64() const {
    const KeyRange range = key_range(*form.type);
    return factor == 1 && range.min.fits(8) && range.max.fits(8);
  }

  template <class Key>
  Vector<Key> integers(const Column& column) const {
    Vector<Key> keys(column.size);
    if (form.type->kind == Kind::kBool) {
      for (uint64_t row = 0; row < column.size; ++row) keys[row] = column.bits()[row] ? 1 : 0;
    } else {
      const bool is_signed = form.type->kind == Kind::kDecimal || is_signed_integer(form.type->number);
      kernels::resize_integers(column.values.data(), form.width(), is_signed, column.size, keys.data(), sizeof(Key));
    }
    return keys;
  }

  Vector<Int256> scaled_integers(const Column& column) const {
    Vector<Int256> keys = integers<Int256>(column);
    if (factor != 1) std::ranges::transform(keys, keys.begin(), [&](const Int256& key) { return key * factor; });
    return keys;
  }

  Vector<int64_t> float_keys(const Column& column) const {
    Vector<int64_t> keys(column.size);
    if (form.type->has_float()) {
      read_float_keys(column.values.data(), form.type->number, column.size, keys.data());
      return keys;
    }
    std::ranges::transform(integers<Int256>(column), keys.begin(), [&](const Int256& value) {
      if (form.type->kind != Kind::kDecimal) return float_key(static_cast<double>(value.low()));
      return float_key(*parse_double(printed(print_decimal, value, form.type->scale)));  // Which rounds correctly.
    });
    return keys;
  }

  Vector<std::string_view> strings(const Column& column) const {
    Vector<std::string_view> keys(column.size);
    visit_string_keys(column, *form.type, [&](const auto& values) {
      for (uint64_t row = 0; row < column.size; ++row) keys[row] = values[row];
    });
    return keys;
  }
};

class ColumnComparison final : public Condition {
 public:
  ColumnComparison(const FilterColumn& left, Comparison comparison, const FilterColumn& right)
      : Condition(Cost::kPerRow),
        left_{left.index, tested_form(left.field.type)},
        right_{right.index, tested_form(right.field.type)},
        comparison_(comparison) {
    const Type& left_type = *left.field.type;
    const Type& right_type = *right.field.type;
    if (has_string_keys(left_type)) {
      domain_ = Domain::kString;
    } else if (left_type.has_float() || right_type.has_float()) {
      domain_ = Domain::kFloat;
    } else {
      left_.factor = factor_of(left_type, right_type);
      right_.factor = factor_of(right_type, left_type);
      domain_ = left_.fits_int64() && right_.fits_int64() ? Domain::kInt64 : Domain::kInt256;
    }
  }

  Bitmap mark(std::span<const ArrayPtr> arrays, const Selection& rows) const override {
    Bitmap marks;
    rows.for_each_block(4 * kBlockRows, [&](const Selection& block, uint64_t) {
      const Column left = decode(*arrays[left_.index], block, left_.form);
      const Column right = decode(*arrays[right_.index], block, right_.form);
      marks.append(both_valid(both_valid(compare(left, right), left.valid_bits()), right.valid_bits()).view());
    });
    return marks;
  }

  Verdicts judge(RowRange rows, const Evidence&) const override { return {{rows, Verdict::kSome}}; }

 private:
  Bitmap compare(const Column& left, const Column& right) const {
    switch (domain_) {
      case Domain::kString: return compare_keys(left_.strings(left), right_.strings(right));
      case Domain::kFloat: return compare_keys(left_.float_keys(left), right_.float_keys(right));
      case Domain::kInt64: return compare_keys(left_.integers<int64_t>(left), right_.integers<int64_t>(right));
      default: return compare_keys(left_.scaled_integers(left), right_.scaled_integers(right));
    }
  }

  template <class Key>
  Bitmap compare_keys(const Vector<Key>& left, const Vector<Key>& right) const {
    return mark_rows(left.size(), [&](uint64_t row) { return comparison_.accepts(left[row] <=> right[row]); });
  }

  Side left_;
  Side right_;
  Comparison comparison_;
  Domain domain_;
};

}  // namespace

ConditionPtr columns_condition(const FilterColumn& left, Comparison comparison, const FilterColumn& right) {
  if (!has_order(*left.field.type) || family_of(*left.field.type) != family_of(*right.field.type)) {
    fail(ErrorCode::kInvalidArgument, "cannot compare column \"{}\" ({}) with column \"{}\" ({})", left.field.name,
         left.field.type->to_string(), right.field.name, right.field.type->to_string());
  }
  return std::make_shared<ColumnComparison>(left, comparison, right);
}

}  // namespace tailrace
