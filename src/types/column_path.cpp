#include "types/column_path.h"

#include "base/error.h"

namespace tailrace {
namespace {

constexpr unsigned kSearchesBeforeIndexing = 16;

void collect_names(const Type& parent, const std::string& prefix, std::vector<std::string>& names) {
  if (parent.kind != Kind::kStruct) return;
  for (const Field& field : parent.fields) {
    names.push_back(prefix + field.name);
    collect_names(*field.type, prefix + field.name + ".", names);
  }
}

}  // namespace

Field field_at(const Field& schema, const ColumnPath& path) {
  Field field = schema.type->fields[path.front()];
  for (const uint32_t index : std::span(path).subspan(1)) {
    Field child = field.type->fields[index];
    child.name = field.name + "." + child.name;
    if (field.type->nullable) child.type = with_nullable(child.type, true);
    field = std::move(child);
  }
  return field;
}

ColumnPath checked_path(const Field& schema, ColumnPath path) {
  if (path.empty()) fail(ErrorCode::kInvalidArgument, "the path of a column is empty");
  const Field* parent = &schema;
  for (const uint32_t index : path) {
    const size_t count = parent->type->kind == Kind::kStruct ? parent->type->fields.size() : 0;
    if (index >= count) {
      const std::string name = parent == &schema ? "the table" : format("column \"{}\"", parent->name);
      fail(ErrorCode::kInvalidArgument, "a column's path has the index {}, but {} has {} fields", index, name, count);
    }
    parent = &parent->type->fields[index];
  }
  return path;
}

ColumnPath ColumnFinder::find(std::string_view name) const {
  ColumnPath path;
  if (!descend(*schema_.type, name, path)) fail_unknown(name);
  return path;
}

ColumnPath ColumnFinder::find(std::span<const std::string> parts) const {
  ColumnPath path;
  std::string dotted;
  const Type* parent = schema_.type.get();
  for (const std::string& part : parts) {
    dotted += (&part == parts.data() ? "" : ".") + part;
    const std::optional<uint32_t> index = parent ? index_of(*parent, part) : std::nullopt;
    parent = index ? parent->fields[*index].type.get() : nullptr;
    if (index) path.push_back(*index);
  }
  return parent ? path : find(dotted);
}

bool ColumnFinder::descend(const Type& parent, std::string_view name, ColumnPath& path) const {
  // The longest name that matches is tried first.
  for (size_t end = name.size(); end != std::string_view::npos; end = end == 0 ? name.npos : name.rfind('.', end - 1)) {
    const std::optional<uint32_t> index = index_of(parent, name.substr(0, end));
    if (!index) continue;
    path.push_back(*index);
    if (end == name.size() || descend(*parent.fields[*index].type, name.substr(end + 1), path)) return true;
    path.pop_back();
  }
  return false;
}

std::optional<uint32_t> ColumnFinder::index_of(const Type& parent, std::string_view name) const {
  if (parent.kind != Kind::kStruct) return std::nullopt;
  std::optional<uint32_t> found;
  const auto accept = [&](uint32_t index) {
    if (found) fail(ErrorCode::kInvalidArgument, "more than one column is named \"{}\"", name);
    found = index;
  };
  if (++searches_ <= kSearchesBeforeIndexing) {
    for (uint32_t i = 0; i < parent.fields.size(); ++i) {
      if (parent.fields[i].name == name) accept(i);
    }
    return found;
  }
  auto& index = indexes_[&parent];
  for (auto i = static_cast<uint32_t>(index.size()); i < parent.fields.size(); ++i) {
    index.emplace(parent.fields[i].name, i);
  }
  for (auto [entry, end] = index.equal_range(name); entry != end; ++entry) accept(entry->second);
  return found;
}

void ColumnFinder::fail_unknown(std::string_view name) const {
  std::vector<std::string> names;
  collect_names(*schema_.type, "", names);
  fail(ErrorCode::kInvalidArgument, "there is no column \"{}\"{}", name, suggest_nearest(name, names));
}

}  // namespace tailrace
