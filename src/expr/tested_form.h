// How values are decoded for a test.
#pragma once

#include "array/value_test.h"

namespace tailrace {

/// The form in which values are cheapest to decode for a test. Text is taken as binary, since only a result has to be
/// valid UTF-8, and a decimal as narrow as its digits allow.
inline Field tested_form(const TypePtr& type) {
  if (type->shape() == Shape::kBytes) return {.type = binary_type(true), .form = {.bytes = BytesLayout::kAny}};
  const bool is_narrow_decimal = type->kind == Kind::kDecimal && type->precision <= 18;
  return {.type = with_nullable(type, true),
          .form = {.decimal_width = static_cast<uint8_t>(is_narrow_decimal ? 8 : 0)}};
}

/// Like visit_strings(), but takes fixed-size binary too.
template <class Visit>
decltype(auto) visit_string_keys(const Column& column, const Type& type, Visit&& visit) {
  if (type.kind != Kind::kFixedBinary) return visit_strings(column, visit);
  return visit(FixedStrings(column, type.fixed_size));
}

}  // namespace tailrace
