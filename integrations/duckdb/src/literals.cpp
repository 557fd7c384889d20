#include "literals.h"

namespace tailrace::duck {
namespace {

constexpr int64_t kNanosPerSecond = 1'000'000'000;

/// Of a time or a timestamp.
int64_t ticks_per_second(const LogicalType& type) {
  switch (type.id()) {
    case LogicalTypeId::TIMESTAMP_SEC: return 1;
    case LogicalTypeId::TIMESTAMP_MS: return 1'000;
    case LogicalTypeId::TIME_NS:
    case LogicalTypeId::TIMESTAMP_NS:
    case LogicalTypeId::TIMESTAMP_TZ_NS: return kNanosPerSecond;
    default: return 1'000'000;
  }
}

std::optional<Value> time_value(int64_t seconds, int64_t nanoseconds, const LogicalType& type) {
  const int64_t per_second = ticks_per_second(type);
  const duckdb::hugeint_t ticks =
      duckdb::hugeint_t(seconds) * per_second + nanoseconds / (kNanosPerSecond / per_second);
  // The least integer is below DuckDB's -infinity.
  if (ticks > INT64_MAX || ticks <= INT64_MIN) return std::nullopt;
  return Value::BIGINT(static_cast<int64_t>(ticks)).WithType(type);
}

}  // namespace

Literal to_literal(const Value& value) {
  if (value.IsNull()) return {};
  const LogicalType& type = value.type();
  switch (type.id()) {
    case LogicalTypeId::BOOLEAN: return value.GetValue<bool>();
    case LogicalTypeId::UBIGINT: return value.GetValue<uint64_t>();
    case LogicalTypeId::FLOAT: return double{value.GetValueUnsafe<float>()};
    case LogicalTypeId::DOUBLE: return value.GetValueUnsafe<double>();
    case LogicalTypeId::DECIMAL: return Literal::Decimal{value.ToString()};
    case LogicalTypeId::VARCHAR: return duckdb::StringValue::Get(value);
    case LogicalTypeId::BLOB: return Literal::Binary{duckdb::StringValue::Get(value)};
    case LogicalTypeId::UUID: return value.ToString();
    case LogicalTypeId::DATE: return Literal::Date{value.GetValueUnsafe<int32_t>()};
    default: break;
  }
  if (type.IsIntegral()) return value.GetValue<int64_t>();

  const auto ticks = value.GetValueUnsafe<int64_t>();
  const int64_t per_second = ticks_per_second(type);
  const int64_t nanos_per_tick = kNanosPerSecond / per_second;
  if (type.id() == LogicalTypeId::TIME || type.id() == LogicalTypeId::TIME_NS) {
    return Literal::Time{ticks * nanos_per_tick};
  }
  return Literal::Timestamp{ticks / per_second, ticks % per_second * nanos_per_tick};
}

std::optional<Value> to_value(const Literal& literal, const LogicalType& type) {
  const Literal::Value& held = literal.value();
  if (const auto* flag = std::get_if<bool>(&held)) return Value::BOOLEAN(*flag);
  if (const auto* integer = std::get_if<int64_t>(&held)) return Value::BIGINT(*integer).DefaultTryCastAs(type);
  if (const auto* integer = std::get_if<uint64_t>(&held)) return Value::UBIGINT(*integer).DefaultTryCastAs(type);
  if (const auto* number = std::get_if<double>(&held)) return Value::DOUBLE(*number).DefaultTryCastAs(type);
  if (const auto* decimal = std::get_if<Literal::Decimal>(&held)) return Value(decimal->text).DefaultTryCastAs(type);
  if (const auto* date = std::get_if<Literal::Date>(&held)) return Value::DATE(duckdb::date_t(date->days));
  if (const auto* time = std::get_if<Literal::Time>(&held)) return time_value(0, time->nanoseconds, type);
  if (const auto* at = std::get_if<Literal::Timestamp>(&held)) return time_value(at->seconds, at->nanoseconds, type);
  if (const auto* text = std::get_if<std::string>(&held); text && Value::StringIsValid(*text)) return Value(*text);
  return std::nullopt;
}

}  // namespace tailrace::duck
