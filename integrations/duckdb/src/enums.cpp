#include "enums.h"

#include "duckdb/common/type_visitor.hpp"

namespace tailrace::duck {
namespace {

LogicalType entries_type() { return LogicalType::LIST(LogicalType::VARCHAR); }

Value entries_of(const LogicalType& enum_type) {
  const duckdb::Vector& entries = duckdb::EnumType::GetValuesInsertOrder(enum_type);
  duckdb::vector<Value> values;
  for (idx_t i = 0; i < duckdb::EnumType::GetSize(enum_type); ++i) values.push_back(entries.GetValue(i));
  return Value::LIST(LogicalType::VARCHAR, std::move(values));
}

LogicalType enum_of(const duckdb::vector<Value>& values) {
  duckdb::Vector entries(LogicalType::VARCHAR, values.size());
  for (const Value& value : values) entries.Append(value);
  return LogicalType::ENUM(entries, values.size());
}

}  // namespace

std::optional<std::string> record_enums(const LogicalType& type) {
  if (!duckdb::TypeVisitor::Contains(type, LogicalTypeId::ENUM)) return std::nullopt;
  duckdb::vector<Value> items;
  duckdb::TypeVisitor::VisitReplace(type, [&](const LogicalType& part) {
    if (part.id() == LogicalTypeId::VARCHAR) items.emplace_back(entries_type());
    if (part.id() == LogicalTypeId::ENUM) items.push_back(entries_of(part));
    return part;
  });
  return Value::LIST(entries_type(), std::move(items)).ToString();
}

LogicalType restore_enums(const LogicalType& type, const std::string& record) {
  if (!Value::StringIsValid(record)) return type;
  const auto parsed = Value(record).DefaultTryCastAs(LogicalType::LIST(entries_type()));
  if (!parsed || parsed->IsNull()) return type;
  const duckdb::vector<Value>& items = duckdb::ListValue::GetChildren(*parsed);
  size_t seen = 0;
  const LogicalType restored = duckdb::TypeVisitor::VisitReplace(type, [&](const LogicalType& part) {
    if (part.id() != LogicalTypeId::VARCHAR) return part;
    const size_t item = seen++;
    if (item >= items.size() || items[item].IsNull()) return part;
    const duckdb::vector<Value>& entries = duckdb::ListValue::GetChildren(items[item]);
    const bool is_valid = !entries.empty() && std::ranges::none_of(entries, &Value::IsNull);
    return is_valid ? enum_of(entries) : part;
  });
  return seen == items.size() ? restored : type;
}

}  // namespace tailrace::duck
