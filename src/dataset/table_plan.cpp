#include "dataset/table_plan.h"

#include <map>

#include "array/plain.h"
#include "array/scalar.h"
#include "dataset/cast.h"
#include "dataset/partition_keys.h"
#include "dataset/true_metadata.h"
#include "dataset/widening.h"
#include "expr/keys.h"
#include "expr/literal_array.h"

namespace tailrace {
namespace {

class TablePlanner {
 public:
  TablePlanner(std::span<const FileDescription> files, const DatasetOptions& options)
      : files_(files), options_(options) {
    for (const auto& [name, type] : options.types) requested_[name] = type;
  }

  TablePlan plan() {
    for (size_t i = 0; i < files_.size(); ++i) {
      if (!repeats_schema(i)) add_columns_of(files_[i]);
    }
    add_partition_columns();
    if (!options_.filename_column.empty()) add_filename_column();
    check_requested_names();

    TablePlan plan;
    for (size_t i = 0; i < files_.size(); ++i) {
      plan.files.push_back({repeats_schema(i) ? plan.files.back().positions : positions_in(files_[i]), {}});
      add_constants(files_[i], plan.files.back());
    }
    for (size_t i = 0; i < columns_.size(); ++i) plan.reasons.push_back(reason_for(i));
    const SameRows same_rows = files_.size() == 1 ? SameRows::kYes : SameRows::kNo;
    plan.schema = with_true_metadata(make_schema(std::move(columns_)), files_.front().schema, same_rows);
    return plan;
  }

 private:
  bool repeats_schema(size_t file) const {
    return file > 0 && files_[file].schema.type == files_[file - 1].schema.type;
  }

  std::optional<uint32_t> find_column(std::string_view name) const {
    const auto found = std::ranges::find(columns_, name, &Field::name);
    return found == columns_.end() ? std::nullopt : std::optional<uint32_t>(found - columns_.begin());
  }

  void add_column(Field field, const std::string& path) {
    columns_.push_back(std::move(field));
    origins_.push_back(&path);
  }

  /// The field in the type that was asked for it, if any.
  Field as_requested(const Field& field, const std::string& path) const {
    const auto request = requested_.find(field.name);
    if (request == requested_.end() || same_values(field.type, request->second)) return field;
    if (!can_cast(*field.type, *request->second)) {
      fail(ErrorCode::kInvalidArgument, "types: column \"{}\" of {} is {}, which cannot be read as {}", field.name,
           path, field.type->to_string(), request->second->to_string());
    }
    return {field.name, with_nullable(request->second, field.type->nullable)};
  }

  void add_columns_of(const FileDescription& file) {
    const std::vector<Field>& fields = file.schema.type->fields;
    const auto matches = match_by_name(fields, columns_);
    std::vector<bool> is_in_file(columns_.size());
    for (size_t i = 0; i < fields.size(); ++i) {
      const Field field = as_requested(fields[i], file.path);
      if (matches[i]) {
        widen_column(*matches[i], field, file.path);
        is_in_file[*matches[i]] = true;
      } else {
        add_column(field, file.path);
        is_in_file.push_back(&file == files_.data());  // Otherwise the first file lacks it.
      }
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (!is_in_file[i]) columns_[i].type = with_nullable(columns_[i].type, true);
    }
  }

  void widen_column(uint32_t index, const Field& field, const std::string& path) {
    Field& column = columns_[index];
    const std::optional<Field> widened = widen(column, field);
    if (!widened) {
      fail(ErrorCode::kInvalidArgument,
           "column \"{}\" is {} in {}, but {} in {}, and no type holds both; choose one with the option types",
           column.name, column.type->to_string(), *origins_[index], field.type->to_string(), path);
    }
    if (!same_values(column.type, widened->type)) origins_[index] = &path;
    column = *widened;
  }

  void add_partition_columns() {
    std::vector<std::string> keys;
    std::map<std::string, std::vector<std::string>> texts;
    for (const FileDescription& file : files_) {
      for (const auto& [key, text] : file.partitions) {
        const auto [entry, is_new] = texts.try_emplace(key);
        if (is_new) keys.push_back(key);
        if (text) entry->second.push_back(*text);
      }
    }
    for (const std::string& key : keys) {
      if (!find_column(key)) {
        const Field text = {key, utf8_type(true)};
        const std::string& path = files_.front().path;
        add_column(requested_.contains(key) ? as_requested(text, path) : Field{key, infer_key_type(texts[key])}, path);
      }
      partition_columns_[key] = *find_column(key);
    }
  }

  void add_filename_column() {
    if (find_column(options_.filename_column)) {
      fail(ErrorCode::kInvalidArgument, "filename_column: there already is a column \"{}\"", options_.filename_column);
    }
    add_column({options_.filename_column, utf8_type()}, files_.front().path);
  }

  void check_requested_names() const {
    std::vector<std::string> names;
    names.reserve(columns_.size());
    for (const Field& column : columns_) names.push_back(column.name);
    for (const auto& [name, type] : requested_) {
      if (find_column(name)) continue;
      fail(ErrorCode::kInvalidArgument, "types: there is no column \"{}\"{}", name, suggest_nearest(name, names));
    }
  }

  std::shared_ptr<const std::vector<std::optional<uint32_t>>> positions_in(const FileDescription& file) const {
    return std::make_shared<std::vector<std::optional<uint32_t>>>(match_by_name(columns_, file.schema.type->fields));
  }

  /// A column that the file itself has wins over a folder of the same name.
  void add_constants(const FileDescription& file, FilePlan& plan) const {
    for (const auto& [key, text] : file.partitions) {
      const uint32_t column = partition_columns_.at(key);
      if (text && !(*plan.positions)[column]) plan.constants.push_back(constant(column, *text, file.path));
    }
    if (!options_.filename_column.empty()) {
      plan.constants.push_back(constant(columns_.size() - 1, file.path, file.path));
    }
  }

  FileConstant constant(uint32_t index, const std::string& text, const std::string& path) const {
    const Field form = working_form(columns_[index]);
    const std::string place = format("the folder \"{}\" of {}", form.name, path);
    const ArrayPtr given = literal_array(Literal(text), {.type = utf8_type()});
    if (!has_order(*form.type)) fail(ErrorCode::kInvalidArgument, "{} cannot give a {}", place, form.type->to_string());
    const Column value = decode(*cast(given, form.type, place), RowRange{0, 1}, form);
    return {index, column_array(value, form), scalar_at(value, 0, form)};
  }

  std::string reason_for(size_t index) const {
    if (requested_.contains(columns_[index].name)) return "as the option types asks";
    return format("widened to match {} (the option types can choose otherwise)", *origins_[index]);
  }

  std::span<const FileDescription> files_;
  const DatasetOptions& options_;
  std::map<std::string, TypePtr> requested_;
  std::vector<Field> columns_;
  std::vector<const std::string*> origins_;  // For each column, the file that gave it its type.
  std::map<std::string, uint32_t> partition_columns_;
};

}  // namespace

TablePlan plan_table(std::span<const FileDescription> files, const DatasetOptions& options) {
  return TablePlanner(files, options).plan();
}

}  // namespace tailrace
