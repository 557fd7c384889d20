#include "dataset/table_plan.h"

#include "dataset/column_merger.h"
#include "dataset/dictionary_order.h"
#include "dataset/key_columns.h"
#include "dataset/partition_keys.h"
#include "dataset/true_metadata.h"

namespace tailrace {
namespace {

class TablePlanner {
 public:
  TablePlanner(std::span<const Fragment> fragments, const DatasetOptions& options)
      : fragments_(fragments), options_(options), plans_(fragments.size()) {
    for (const auto& [name, type] : options.types) requested_[name] = type;
    gather_keys();
  }

  TablePlan plan_by_schema(const Field& schema) && {
    for (const Field& column : schema.type->fields) add_column(column, "as the schema asks");
    if (!options_.filename_column.empty()) {
      // The schema may be that of a table which was opened with this very option.
      const std::optional<uint32_t> given = find_column(options_.filename_column);
      const bool is_given = given && columns_[*given].type->kind == Kind::kUtf8;
      filename_column_ = is_given ? *given : add_filename_column();
    }
    add_key_values();
    return finish(make_schema(std::move(columns_), schema.metadata));
  }

  TablePlan plan_by_files(const FileOpener& files, Scheduler& scheduler) && {
    const std::vector<SchemaGroup> groups = group_by_schema(fragments_);
    MergedColumns merged = merge_columns(groups, requested_, files, scheduler);
    for (size_t i = 0; i < merged.columns.size(); ++i) {
      const bool is_requested = requested_.contains(merged.columns[i].name);
      add_column(std::move(merged.columns[i]),
                 is_requested
                     ? "as the option types asks"
                     : format("widened to match {} (the option types can choose otherwise)", merged.origins[i]));
    }
    const size_t stored_columns = columns_.size();
    add_key_columns(groups);
    if (!options_.filename_column.empty()) filename_column_ = add_filename_column();
    check_requested_names();

    for (size_t group = 0; group < groups.size(); ++group) {
      merged.positions[group].resize(columns_.size());
      const auto positions = std::make_shared<const ColumnPositions>(std::move(merged.positions[group]));
      for (const Fragment* fragment : groups[group].fragments)
        plans_[fragment - fragments_.data()].positions = positions;
    }
    add_key_values();
    for (uint32_t column = 0; column < stored_columns && fragments_.size() > 1; ++column) {
      if (columns_[column].form.ordered)
        reconcile_order(column, columns_[column], fragments_, plans_, files, scheduler);
    }
    const SameRows same_rows = fragments_.size() == 1 ? SameRows::kYes : SameRows::kNo;
    return finish(with_true_metadata(make_schema(std::move(columns_)), *fragments_.front().schema, same_rows));
  }

 private:
  void gather_keys() {
    for (const Fragment& fragment : fragments_) {
      for (const auto& [key, text] : fragment.keys) {
        const auto [entry, is_new] = key_by_name_.try_emplace(key, keys_.size());
        if (is_new) keys_.emplace_back(key);
        keys_[entry->second].add(text, fragment.path);
      }
    }
  }

  /// Of columns that share a name, the first.
  std::optional<uint32_t> find_column(const std::string& name) const {
    const auto found = column_by_name_.find(name);
    return found == column_by_name_.end() ? std::nullopt : std::optional(found->second);
  }

  uint32_t add_column(Field field, std::string reason) {
    column_by_name_.try_emplace(field.name, columns_.size());
    columns_.push_back(std::move(field));
    reasons_.push_back(std::move(reason));
    return columns_.size() - 1;
  }

  void add_key_columns(std::span<const SchemaGroup> groups) {
    if (keys_.empty()) return;
    for (const SchemaGroup& group : groups) {
      const std::string& path = group.fragments.front()->path;
      for (const Field& key : at_place([&] { return path; }, [&] { return recorded_keys(*group.schema); })) {
        const auto found = key_by_name_.find(key.name);
        const bool needs_type = found != key_by_name_.end() && !requested_.contains(key.name) && !find_column(key.name);
        if (needs_type) keys_[found->second].add_record(key, path);
      }
    }
    for (const KeyColumn& key : keys_) {
      if (find_column(key.name())) continue;
      const auto request = requested_.find(key.name());
      Field field = request == requested_.end() ? key.choose_field() : Field{key.name(), request->second};
      if (key.count() < fragments_.size()) field.type = with_nullable(field.type, true);
      add_column(std::move(field), {});
    }
  }

  uint32_t add_filename_column() {
    if (find_column(options_.filename_column)) {
      fail(ErrorCode::kInvalidArgument, "filename_column: there already is a column \"{}\"", options_.filename_column);
    }
    return add_column({options_.filename_column, utf8_type()}, {});
  }

  void check_requested_names() const {
    for (const auto& [name, type] : options_.types) {
      if (find_column(name)) continue;
      std::vector<std::string> names;
      names.reserve(columns_.size());
      for (const Field& column : columns_) names.push_back(column.name);
      fail(ErrorCode::kInvalidArgument, "types: there is no column \"{}\"{}", name, suggest_nearest(name, names));
    }
  }

  void add_key_values() {
    for (size_t i = 0; i < fragments_.size(); ++i) {
      FragmentPlan& plan = plans_[i];
      for (const auto& [key, text] : fragments_[i].keys) {
        const std::optional<uint32_t> column = find_column(key);
        if (!column || column == filename_column_ || (plan.positions && (*plan.positions)[*column])) continue;
        plan.keys.emplace_back(*column, keys_[key_by_name_.at(key)].value(text, columns_[*column]));
      }
    }
  }

  TablePlan finish(Field schema) {
    std::erase_if(schema.metadata, [](const auto& entry) { return entry.first == kPartitionKeysKey; });
    return {{std::move(schema), filename_column_, std::move(reasons_)}, std::move(plans_)};
  }

  std::span<const Fragment> fragments_;
  const DatasetOptions& options_;
  RequestedTypes requested_;
  std::vector<KeyColumn> keys_;
  std::unordered_map<std::string, size_t> key_by_name_;

  std::vector<Field> columns_;
  std::vector<std::string> reasons_;
  std::unordered_map<std::string, uint32_t> column_by_name_;
  std::optional<uint32_t> filename_column_;
  std::vector<FragmentPlan> plans_;
};

}  // namespace

TablePlan plan_table(std::span<const Fragment> fragments, const DatasetOptions& options, const FileOpener& files,
                     Scheduler& scheduler) {
  TablePlanner planner(fragments, options);
  return options.schema ? std::move(planner).plan_by_schema(*options.schema)
                        : std::move(planner).plan_by_files(files, scheduler);
}

}  // namespace tailrace
