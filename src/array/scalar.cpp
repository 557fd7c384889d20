#include "array/scalar.h"

#include <cmath>

namespace tailrace {
namespace {

Scalar number_at(const std::byte* value, const Field& field) {
  const Type& type = *field.type;
  if (type.has_float()) {
    const unsigned width = type.width();
    const double number = width == 8   ? load<double>(value)
                          : width == 4 ? load<float>(value)
                                       : half_to_float(load<uint16_t>(value));
    return std::isnan(number) ? Scalar() : number;
  }
  if (type.has_integer() && is_unsigned(type.number)) {
    return visit_unsigned(type.width(), [&]<class U>() { return Int256(load<U>(value)); });
  }
  return Int256::from_bytes(value, field.width());
}

}  // namespace

bool has_order(const Type& type) {
  return type.has_number() || type.shape() == Shape::kBytes || type.kind == Kind::kBool ||
         type.kind == Kind::kDecimal || type.kind == Kind::kFixedBinary;
}

Scalar scalar_at(const Column& column, uint64_t row, const Field& field) {
  const Type& type = *field.type;
  if (!column.is_valid(row)) return {};
  if (type.kind == Kind::kBool) return column.bits()[row];
  if (type.has_number() || type.kind == Kind::kDecimal) {
    return number_at(column.values.data() + row * field.width(), field);
  }
  if (type.shape() == Shape::kBytes) return std::string(column.string_at(row));
  if (type.kind != Kind::kFixedBinary) return {};
  return std::string(text_of(column.children[0].values.span().subspan(row * type.fixed_size, type.fixed_size)));
}

}  // namespace tailrace
