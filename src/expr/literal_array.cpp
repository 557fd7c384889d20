#include "expr/literal_array.h"

#include "array/operators.h"
#include "array/plain.h"
#include "array/scalar.h"
#include "expr/keys.h"
#include "expr/tested_form.h"
#include "expr/value_set.h"
#include "values/calendar.h"
#include "values/print.h"

namespace tailrace {
namespace {

[[noreturn]] void fail_unfit(const Literal& literal, const Field& field) {
  fail(ErrorCode::kInvalidArgument, "{} does not fit {}, the type of column \"{}\"", describe(literal),
       field.type->to_string(), field.name);
}

Buffer buffer_of(const void* data, size_t size) { return Buffer::copy_of({static_cast<const std::byte*>(data), size}); }

template <class T>
ArrayPtr single_number(const TypePtr& type, const T& value) {
  return fixed_array(type, 1, buffer_of(&value, type->width()), type->width());
}

/// The offsets of one row.
ArrayPtr offsets_up_to(uint64_t end) {
  const uint64_t offsets[] = {0, end};
  return fixed_array(number_type(NumberType::kU64), 2, buffer_of(offsets, sizeof(offsets)), sizeof(uint64_t));
}

ArrayPtr single_float(const TypePtr& type, double value) {
  if (type->number == NumberType::kF64) return single_number(type, value);
  if (type->number == NumberType::kF32) return single_number(type, static_cast<float>(value));
  return single_number(type, float_to_half(static_cast<float>(value)));
}

ArrayPtr single_string(const TypePtr& type, const std::string& value) {
  const Buffer bytes = buffer_of(value.data(), value.size());
  if (type->kind != Kind::kFixedBinary) return offset_strings_array(type, offsets_up_to(value.size()), bytes);
  return fixed_list_array(type, 1, fixed_array(type->element().type, value.size(), bytes, 1));
}

ArrayPtr single_list(const TypePtr& type, const std::vector<Literal>& items, const std::string& column) {
  Field element = type->element();
  element.name = column;
  std::vector<ArrayPtr> values;
  for (const Literal& item : items) {
    if (item.is_null() && !element.type->nullable) fail_unfit(item, element);
    values.push_back(literal_array(item, element));
  }
  ArrayPtr elements = concatenate(element.type, std::move(values));
  if (type->kind == Kind::kFixedList) return fixed_list_array(type, 1, std::move(elements));
  return list_array(type, offsets_up_to(items.size()), std::move(elements));
}

Literal float_literal(const std::byte* value, NumberType type) {
  if (type == NumberType::kF64) return load<double>(value);
  return double{type == NumberType::kF32 ? load<float>(value) : half_to_float(load<uint16_t>(value))};
}

Literal temporal_literal(int64_t ticks, const Type& type) {
  if (type.unit == TimeUnit::kDay) return Literal::Date{static_cast<int32_t>(ticks)};
  const auto [seconds, rest] = floor_divide(ticks, ticks_per_second(type.unit));
  const int64_t nanoseconds = rest * nanoseconds_per_tick(type.unit);
  if (type.kind == Kind::kDuration) return Literal::Duration{seconds, nanoseconds};
  if (type.kind != Kind::kTime) return Literal::Timestamp{seconds, nanoseconds};
  if (seconds < 0 || seconds > kSecondsPerDay) {
    fail(ErrorCode::kInvalidArgument, "{} seconds is no time of day", seconds);
  }
  return Literal::Time{seconds * kNanosPerSecond + nanoseconds};
}

/// The value in a row of a column that has the form of `field`.
Literal literal_in(const Column& column, const Field& field, uint64_t row) {
  const Type& type = *field.type;
  if (!column.is_valid(row)) return {};
  if (type.kind == Kind::kBool) return column.bits()[row];
  if (has_string_keys(type)) {
    const std::string_view bytes = visit_string_keys(column, type, [&](const auto& strings) { return strings[row]; });
    return type.kind == Kind::kUtf8 ? Literal(bytes) : Literal(Literal::Binary{std::string(bytes)});
  }
  if (type.kind == Kind::kList || type.kind == Kind::kFixedList) {
    const auto offset = [&](uint64_t i) {
      return type.kind == Kind::kList ? column.offsets.as<uint64_t>()[i] : i * type.fixed_size;
    };
    Literal::List list;
    for (uint64_t i = offset(row); i < offset(row + 1); ++i) {
      list.items.push_back(literal_in(column.children[0], type.element(), i));
    }
    return list;
  }
  if (!has_order(type)) fail(ErrorCode::kInvalidArgument, "a value of {} cannot be a literal", type.to_string());

  const std::byte* value = column.values.data() + row * field.width();
  if (type.has_float()) return float_literal(value, type.number);
  if (type.kind == Kind::kDecimal) {
    return Literal::Decimal{printed(print_decimal, Int256::from_bytes(value, field.width()), type.scale)};
  }
  return visit_integer(type.number, [&]<class T>() {
    return type.kind == Kind::kNumber ? Literal(load<T>(value)) : temporal_literal(load<T>(value), type);
  });
}

}  // namespace

ArrayPtr literal_array(const Literal& literal, const Field& field) {
  const TypePtr type = with_nullable(field.type, literal.is_null());
  if (literal.is_null()) return null_array(type, 1);
  if (const auto* list = std::get_if<Literal::List>(&literal.value())) {
    const bool fits =
        type->kind == Kind::kList || (type->kind == Kind::kFixedList && type->fixed_size == list->items.size());
    if (!fits) fail_unfit(literal, field);
    return single_list(type, list->items, field.name);
  }

  const KeyPosition position = locate_literal(literal, field);
  if (!position.exact || !ValueSet::all_of(*type).contains(position.floor)) fail_unfit(literal, field);
  if (type->has_float()) return single_float(type, round_literal(literal, field));
  if (const auto* bytes = std::get_if<std::string>(&position.floor)) {
    if (type->kind == Kind::kFixedBinary && bytes->size() != type->fixed_size) fail_unfit(literal, field);
    return single_string(type, *bytes);
  }
  const auto& integer = std::get<Int256>(position.floor);
  return type->kind == Kind::kBool ? bool_array(type, 1, buffer_of(&integer, 1), 0) : single_number(type, integer);
}

Literal literal_at(const Array& array, uint64_t row) { return literals_at(array, RowRange{row, row + 1}).front(); }

std::vector<Literal> literals_at(const Array& array, const Selection& rows) {
  const Field form = working_form({.type = array.type()});
  const Column column = decode(array, rows, form);
  std::vector<Literal> literals;
  literals.reserve(column.size);
  for (uint64_t row = 0; row < column.size; ++row) literals.push_back(literal_in(column, form, row));
  return literals;
}

}  // namespace tailrace
