#include "dataset/column_merger.h"

#include <algorithm>
#include <map>

#include "dataset/cast.h"
#include "dataset/widening.h"
#include "scan/fragment_scan.h"
#include "types/parquet_keys.h"

namespace tailrace {
namespace {

/// Its name and then its parameters, or nothing.
std::string extension_of(const Field& field) {
  const std::optional<std::string_view> name = find_value(field.metadata, kExtensionNameKey);
  if (!name) return "";
  const std::string_view parameters = find_value(field.metadata, kExtensionMetadataKey).value_or("");
  return parameters.empty() || parameters == "{}" ? std::string(*name) : format("{} {}", *name, parameters);
}

/// A column of the table, as the files of one group have it.
struct StoredColumn {
  size_t group;
  uint32_t position;
  Field field;
};

class ColumnMerger {
 public:
  ColumnMerger(std::span<const SchemaGroup> groups, const RequestedTypes& requested, const FileOpener& files,
               Scheduler& scheduler)
      : groups_(groups), requested_(requested), files_(files), scheduler_(scheduler) {}

  MergedColumns merge() && {
    std::vector<std::vector<StoredColumn>> columns = match_columns();
    merged_.positions.assign(groups_.size(), ColumnPositions(columns.size()));
    for (uint32_t column = 0; column < columns.size(); ++column) merge_column(column, std::move(columns[column]));
    return std::move(merged_);
  }

 private:
  /// Also gives each column the field that it has where it is first met.
  std::vector<std::vector<StoredColumn>> match_columns() {
    std::vector<std::vector<StoredColumn>> columns;
    for (size_t group = 0; group < groups_.size(); ++group) {
      const std::vector<Field>& fields = groups_[group].schema->type->fields;
      const auto matches = match_by_name(fields, merged_.columns);
      for (uint32_t position = 0; position < fields.size(); ++position) {
        if (!matches[position]) {
          merged_.columns.push_back(fields[position]);
          columns.emplace_back();
        }
        columns[matches[position].value_or(columns.size() - 1)].push_back({group, position, fields[position]});
      }
    }
    return columns;
  }

  void merge_column(uint32_t column, std::vector<StoredColumn> stored) {
    const StoredColumn first = stored.front();
    const auto request = requested_.find(first.field.name);
    std::vector<StoredColumn> all_null;
    if (request != requested_.end()) {
      apply_request(request->second, stored);
    } else {
      all_null = remove_all_null(stored);
      ExtensionsByPath extensions;
      for (const StoredColumn& other : stored) check_extensions(other.field, other.field.name, other, extensions);
    }

    Field merged = first.field;
    if (request != requested_.end()) merged = {first.field.name, request->second};
    if (!stored.empty()) merged = stored.front().field;
    std::string_view origin = path_of(stored.empty() ? first : stored.front());
    for (const StoredColumn& other : stored) {
      merged_.positions[other.group][column] = other.position;
      if (&other == stored.data()) continue;
      Field widened = widen_or_fail(merged, origin, other);
      if (!same_values(merged.type, widened.type)) origin = path_of(other);
      merged = std::move(widened);
    }
    // The fields of a struct are columns in their own right, which the table has even if they are always null.
    for (const StoredColumn& other : all_null) {
      if (!other.field.type->fields.empty()) merged = widen(merged, other.field).value_or(merged);
    }
    if (stored.size() < groups_.size()) merged.type = with_nullable(merged.type, true);
    merged_.columns[column] = std::move(merged);
    merged_.origins.push_back(origin);
  }

  /// Each with the first file that has it.
  using ExtensionsByPath = std::map<std::string, std::pair<std::string, const StoredColumn*>>;

  /// The same stored value means different things under different extensions, such as periods of days and of months.
  void check_extensions(const Field& field, const std::string& path, const StoredColumn& column,
                        ExtensionsByPath& seen) const {
    if (const std::string extension = extension_of(field); !extension.empty()) {
      const auto& [first, first_column] = seen.try_emplace(path, extension, &column).first->second;
      if (first != extension) {
        fail(ErrorCode::kInvalidArgument,
             "column \"{}\" is the extension {:.200} in {}, but {:.200} in {}; read the files apart, or choose a plain "
             "type with the option types",
             path, first, path_of(*first_column), extension, path_of(column));
      }
    }
    for (const Field& child : field.type->fields) {
      check_extensions(child, field.type->kind == Kind::kStruct ? path + "." + child.name : path + "[]", column, seen);
    }
  }

  Field widen_or_fail(const Field& column, std::string_view origin, const StoredColumn& other) const {
    std::optional<Field> widened = widen(column, other.field);
    if (!widened) {
      fail(ErrorCode::kInvalidArgument,
           "column \"{}\" is {} in {}, but {} in {}, and no type holds both; choose one with the option types",
           column.name, column.type->to_string(), origin, other.field.type->to_string(), path_of(other));
    }
    if (column.form.ordered && other.field.form.ordered && same_values(column.type, other.field.type)) {
      // pandas makes the codes as narrow as a file's own entries allow.
      const auto code_width = [](const Form& form) { return width_of(*form.dictionary); };
      widened->form = std::ranges::max(column.form, other.field.form, {}, code_width);
    }
    return *std::move(widened);
  }

  void apply_request(const TypePtr& type, std::vector<StoredColumn>& stored) const {
    std::erase_if(stored, [&](const StoredColumn& column) {
      if (same_values(column.field.type, type) || can_cast(*column.field.type, *type)) return false;
      if (is_all_null(column)) return true;
      fail(ErrorCode::kInvalidArgument, "types: column \"{}\" of {} is {}, which cannot be read as {}",
           column.field.name, path_of(column), column.field.type->to_string(), type->to_string());
    });
    for (StoredColumn& column : stored) {
      Field& field = column.field;
      if (!same_values(field.type, type)) field = {field.name, with_nullable(type, field.type->nullable)};
    }
  }

  /// A writer that has seen only nulls has to guess a type, as pandas guesses double. Where the types differ, this
  /// takes out and returns those that have no value. If none has one, the first stays.
  std::vector<StoredColumn> remove_all_null(std::vector<StoredColumn>& stored) const {
    const auto is_like_first = [&](const StoredColumn& other) {
      return same_values(other.field.type, stored[0].field.type);
    };
    if (std::ranges::all_of(stored, is_like_first)) return {};

    std::vector<StoredColumn> kept;
    std::vector<StoredColumn> removed;
    std::vector<TypePtr> types_with_values;
    for (StoredColumn& column : stored) {
      const TypePtr type = column.field.type;
      const bool is_proven =
          std::ranges::any_of(types_with_values, [&](const TypePtr& other) { return same_values(type, other); });
      const bool is_kept = is_proven || !is_all_null(column);
      if (is_kept && !is_proven) types_with_values.push_back(type);
      (is_kept ? kept : removed).push_back(std::move(column));
    }
    if (kept.empty()) {
      const auto has_type = [](const StoredColumn& column) { return column.field.type->kind != Kind::kNull; };
      const auto first_typed = std::ranges::find_if(removed, has_type);
      kept.push_back(*first_typed);
      removed.erase(first_typed);
    }
    stored = std::move(kept);
    return removed;
  }

  bool is_all_null(const StoredColumn& column) const {
    if (column.field.type->kind == Kind::kNull) return true;
    return std::ranges::all_of(groups_[column.group].fragments, [&](const Fragment* fragment) {
      if (fragment->rows == 0U) return true;
      return column.field.type->nullable &&
             has_only_nulls(*files_.open(fragment->file, scheduler_), column.position, scheduler_);
    });
  }

  std::string_view path_of(const StoredColumn& column) const { return groups_[column.group].fragments.front()->path; }

  std::span<const SchemaGroup> groups_;
  const RequestedTypes& requested_;
  const FileOpener& files_;
  Scheduler& scheduler_;
  MergedColumns merged_;
};

}  // namespace

std::vector<SchemaGroup> group_by_schema(std::span<const Fragment> fragments) {
  std::vector<SchemaGroup> groups;
  std::unordered_map<const Field*, size_t> group_of;
  for (const Fragment& fragment : fragments) {
    const auto [entry, is_new] = group_of.try_emplace(fragment.schema.get(), groups.size());
    if (is_new) groups.push_back({fragment.schema.get(), {}});
    groups[entry->second].fragments.push_back(&fragment);
  }
  return groups;
}

MergedColumns merge_columns(std::span<const SchemaGroup> groups, const RequestedTypes& requested,
                            const FileOpener& files, Scheduler& scheduler) {
  return ColumnMerger(groups, requested, files, scheduler).merge();
}

bool has_only_nulls(const Input& input, uint32_t column, const Scheduler& scheduler) {
  if (input.schema().type->fields[column].type->kind == Kind::kUnsupported) return false;
  const std::optional<uint64_t> nulls = input.statistics({column}).null_count;
  if (nulls && input.num_rows()) return nulls == input.num_rows();
  for (SplitWalker walker(input, {{column}}); const std::optional<InputSplit> split = walker.next();) {
    scheduler.check_cancelled();
    const Array& values = *split->columns.front();
    const Bitmap valid = values.validity(values.all_rows());
    if (valid.empty() || valid.view().count_set() != 0) return false;
  }
  return true;
}

}  // namespace tailrace
