#include "dataset/fragment.h"

#include <algorithm>

#include "dataset/partition_keys.h"

namespace tailrace {
namespace {

std::string_view record_of_keys(const Field& schema) {
  for (const auto& [key, value] : schema.metadata) {
    if (key == kPartitionKeysKey) return value;
  }
  return {};
}

/// For fields of the same type.
bool look_alike(const Field& a, const Field& b) {
  return a.name == b.name && a.form == b.form && a.metadata == b.metadata &&
         std::ranges::equal(a.type->fields, b.type->fields, look_alike);
}

bool are_interchangeable(const Field& a, const Field& b) {
  if (record_of_keys(a) != record_of_keys(b)) return false;
  return a.type == b.type ||
         (same_type(*a.type, *b.type) && std::ranges::equal(a.type->fields, b.type->fields, look_alike));
}

size_t hash_of_field(const Field& field) {
  size_t hash = std::hash<std::string>()(field.name);
  const auto mix = [&](size_t part) { hash = hash * 1'000'003 + part; };
  mix(static_cast<size_t>(field.type->kind));
  mix(static_cast<size_t>(field.type->number));
  mix(static_cast<size_t>(field.type->nullable));
  for (const Field& child : field.type->fields) {
    mix(hash_of_field(child));
    for (const auto& [key, value] : child.metadata) mix(std::hash<std::string>()(value));
  }
  return hash;
}

}  // namespace

std::shared_ptr<const Field> SchemaPool::share(const Field& schema) {
  if (latest_ && are_interchangeable(*latest_, schema)) return latest_;
  const size_t hash = hash_of_field(schema);
  const auto [first, last] = by_hash_.equal_range(hash);
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return are_interchangeable(*entry.second, schema); });
  latest_ = found != last ? found->second : by_hash_.emplace(hash, std::make_shared<const Field>(schema))->second;
  return latest_;
}

}  // namespace tailrace
