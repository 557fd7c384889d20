#include "dataset/fragment_input.h"

#include "array/operators.h"
#include "array/plain.h"
#include "base/assert.h"
#include "dataset/cast.h"
#include "dataset/column_merger.h"
#include "dataset/dictionary_order.h"
#include "dataset/key_columns.h"
#include "dataset/table_statistics.h"
#include "dataset/widening.h"

namespace tailrace {
namespace {

template <class T>
std::shared_ptr<const T> entry_for(const std::vector<std::pair<uint32_t, std::shared_ptr<const T>>>& entries,
                                   uint32_t column) {
  const auto found = std::ranges::find(entries, column, [](const auto& entry) { return entry.first; });
  return found == entries.end() ? nullptr : found->second;
}

/// Runs `action`, and has its error say which of the table's files is at fault, unless it does already.
template <class Action>
decltype(auto) in_file(const std::string& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(path) != std::string_view::npos) throw;
    rethrow_at(error, path);
  }
}

/// Where the values of a column of the table, or of a field within one, come from.
struct ColumnSource {
  /// In the file. Without it, every row has `constant`.
  std::optional<ColumnPath> path;
  TypePtr stored_type;
  TypePtr type;
  KeyValue constant;

  /// Whether the file's values are the table's as they are, so that a Bloom filter of them can be asked.
  bool is_unchanged() const { return path && same_values(stored_type, type); }
};

/// How one requested column is made from those that are read.
struct Recipe {
  TypePtr type;
  std::optional<size_t> read_column;
  ArrayPtr constant;
  std::shared_ptr<const DictionaryOrder> order;
  /// Empty if nothing is done that could fail.
  std::string place;

  ArrayPtr make(const InputSplit& split) const {
    if (!read_column) return constant ? repeat(constant, split.rows.size()) : null_array(type, split.rows.size());
    ArrayPtr array = split.columns[*read_column];
    if (place.empty()) return cast(std::move(array), type, place);
    if (order) array = order->recode(std::move(array), place);
    const bool may_have_nulls = array->type()->nullable;
    array = cast(std::move(array), may_have_nulls ? with_nullable(type, true) : type, place);
    return type->nullable ? array : without_nulls(std::move(array), place);
  }
};

using Recipes = std::shared_ptr<const std::vector<Recipe>>;

class FragmentInput final : public Input {
 public:
  FragmentInput(std::shared_ptr<const TableColumns> table, FragmentPlan plan, std::string path, InputPtr input)
      : table_(std::move(table)), plan_(std::move(plan)), path_(std::move(path)), input_(std::move(input)) {
    TAILRACE_ASSERT(plan_.positions != nullptr);
  }

  const Field& schema() const override { return table_->schema; }
  std::optional<uint64_t> num_rows() const override { return input_->num_rows(); }
  std::shared_ptr<const InputScan> scan(InputRequest request) const override;

  Statistics statistics(const ColumnPath& column) const override {
    const ColumnSource source = source_of(column);
    if (!source.path) return num_rows() ? repeated(source.constant.statistics, *num_rows()) : Statistics();
    const Statistics stored = in_file(path_, [&] { return input_->statistics(*source.path); });
    return cast_statistics(stored, *source.stored_type, *source.type);
  }

  const Input& file() const { return *input_; }
  const std::string& path() const { return path_; }

  /// Follows the fields of structs by name, so that only the one that is wanted is read.
  ColumnSource source_of(const ColumnPath& column) const {
    TypePtr type = schema().type->fields[column[0]].type;
    const std::optional<uint32_t> position = (*plan_.positions)[column[0]];
    if (!position && column.size() == 1)
      return {.type = type, .constant = *known_value(*table_, plan_, path_, column[0])};

    const auto all_null = [&] {
      return ColumnSource{.type = field_at(schema(), column).type, .constant = {.statistics = {.null_count = 1}}};
    };
    if (!position) return all_null();
    ColumnPath path{*position};
    TypePtr stored = input_->schema().type->fields[*position].type;
    for (const uint32_t index : std::span(column).subspan(1)) {
      if (stored->kind == Kind::kNull) return all_null();
      const bool is_in_place = stored == type || stored->kind != Kind::kStruct;  // A variant's fields are fixed.
      const std::optional<uint32_t> match = is_in_place ? index : match_by_name(type->fields, stored->fields)[index];
      if (!match) return all_null();
      path.push_back(*match);
      stored = stored->fields[*match].type;
      type = type->fields[index].type;
    }
    if (column.size() == 1) return {std::move(path), std::move(stored), std::move(type)};
    return {path, field_at(input_->schema(), path).type, field_at(schema(), column).type};
  }

  /// Without its `read_column`.
  Recipe recipe_for(const ColumnPath& column, const ColumnSource& source) const {
    Recipe recipe{.type = source.type, .constant = source.constant.row};
    if (!source.path) return recipe;
    if (column.size() == 1) recipe.order = entry_for(plan_.reordered, column[0]);
    const bool loses_nulls = source.stored_type->nullable && !source.type->nullable;
    if (recipe.order || loses_nulls || !source.is_unchanged()) {
      const std::string& name = schema().type->fields[column[0]].name;
      recipe.place = format("column \"{}\", {}", name, table_->reasons[column[0]]);
    }
    return recipe;
  }

 private:
  std::shared_ptr<const TableColumns> table_;
  FragmentPlan plan_;
  std::string path_;
  InputPtr input_;
};

class RecipeCursor final : public SplitCursor {
 public:
  RecipeCursor(std::unique_ptr<SplitCursor> cursor, Recipes recipes, std::string path)
      : cursor_(std::move(cursor)), recipes_(std::move(recipes)), path_(std::move(path)) {}

  std::optional<InputSplit> next(RowRange wanted) override {
    return in_file(path_, [&] { return make_split(wanted); });
  }

 private:
  std::optional<InputSplit> make_split(RowRange wanted) {
    std::optional<InputSplit> split = cursor_->next(wanted);
    if (!split) return std::nullopt;
    std::vector<ArrayPtr> columns;
    columns.reserve(recipes_->size());
    for (const Recipe& recipe : *recipes_) columns.push_back(with_error_place(recipe.make(*split), path_));
    split->columns = std::move(columns);
    return split;
  }

  std::unique_ptr<SplitCursor> cursor_;
  Recipes recipes_;
  std::string path_;
};

class FragmentInputScan final : public InputScan {
 public:
  FragmentInputScan(std::shared_ptr<const FragmentInput> input, InputRequest request) : input_(std::move(input)) {
    std::vector<Recipe> recipes;
    recipes.reserve(request.columns.size());
    // Distinct columns of the table are distinct in the file too.
    for (const ColumnPath& column : std::exchange(request.columns, {})) {
      const ColumnSource source = input_->source_of(column);
      recipes.push_back(input_->recipe_for(column, source));
      if (!source.path) continue;
      recipes.back().read_column = request.columns.size();
      request.columns.push_back(*source.path);
    }
    recipes_ = std::make_shared<const std::vector<Recipe>>(std::move(recipes));
    scan_ = in_file(input_->path(), [&] { return input_->file().scan(std::move(request)); });
  }

  std::optional<std::vector<Boundary>> boundaries() const override {
    return in_file(input_->path(), [&] { return scan_->boundaries(); });
  }

  const FileBytes* file() const override { return scan_->file(); }

  void add_extents(size_t column, const Selection& rows, std::vector<Extent>& extents) const override {
    if (const std::optional<size_t> read = (*recipes_)[column].read_column) scan_->add_extents(*read, rows, extents);
  }

  std::unique_ptr<SplitCursor> cursor() const override {
    return std::make_unique<RecipeCursor>(scan_->cursor(), recipes_, input_->path());
  }

  std::vector<Zone> zones(const ColumnPath& column, RowRange rows, Level level) const override {
    const ColumnSource source = input_->source_of(column);
    if (!source.path) {
      if (level != Level::kFooter) return {};
      return {{rows, repeated(source.constant.statistics, rows.size())}};
    }
    std::vector<Zone> zones = in_file(input_->path(), [&] { return scan_->zones(*source.path, rows, level); });
    if (source.is_unchanged()) return zones;
    for (Zone& zone : zones) zone.statistics = cast_statistics(zone.statistics, *source.stored_type, *source.type);
    return zones;
  }

  void add_zone_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const override {
    if (const ColumnSource source = input_->source_of(column); source.path)
      scan_->add_zone_extents(*source.path, rows, extents);
  }

  std::vector<RowRange> may_contain(const ColumnPath& column, std::span<const Scalar> values,
                                    RowRange rows) const override {
    const ColumnSource source = input_->source_of(column);
    if (!source.is_unchanged()) return {rows};
    return in_file(input_->path(), [&] { return scan_->may_contain(*source.path, values, rows); });
  }

  void add_probe_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const override {
    const ColumnSource source = input_->source_of(column);
    if (source.is_unchanged()) scan_->add_probe_extents(*source.path, rows, extents);
  }

 private:
  std::shared_ptr<const FragmentInput> input_;
  Recipes recipes_;
  std::shared_ptr<const InputScan> scan_;
};

std::shared_ptr<const InputScan> FragmentInput::scan(InputRequest request) const {
  const auto self = std::static_pointer_cast<const FragmentInput>(shared_from_this());
  return std::make_shared<FragmentInputScan>(self, std::move(request));
}

}  // namespace

std::optional<KeyValue> known_value(const TableColumns& table, const FragmentPlan& plan, const std::string& path,
                                    uint32_t column) {
  if (column == table.filename_column) {
    return at_place([&] { return path; }, [&] { return constant_value(path, table.schema.type->fields[column]); });
  }
  if (plan.positions && (*plan.positions)[column]) return std::nullopt;
  if (const std::shared_ptr<const KeyValue> key = entry_for(plan.keys, column)) return *key;
  return plan.positions ? std::optional(KeyValue{.statistics = {.null_count = 1}}) : std::nullopt;
}

ColumnPositions match_to_schema(const TableColumns& table, const FragmentPlan& plan, const std::string& path,
                                const Input& input, const Scheduler& scheduler) {
  const std::vector<Field>& wanted = table.schema.type->fields;
  const std::vector<Field>& stored = input.schema().type->fields;
  if (input.num_rows() == 0U) return ColumnPositions(wanted.size());
  ColumnPositions positions = match_by_name(wanted, stored);
  for (uint32_t column = 0; column < wanted.size(); ++column) {
    const Field& field = wanted[column];
    std::optional<uint32_t>& position = positions[column];
    if (column == table.filename_column) {
      position.reset();
    } else if (!position) {
      if (field.type->nullable || entry_for(plan.keys, column)) continue;
      fail(ErrorCode::kInvalidArgument, "{} has no column \"{}\", which the schema says is not nullable", path,
           field.name);
    } else if (const TypePtr& own = stored[*position].type;
               !same_values(own, field.type) && !can_cast(*own, *field.type)) {
      if (!field.type->nullable || !has_only_nulls(input, *position, scheduler)) {
        fail(ErrorCode::kInvalidArgument, "{}: column \"{}\" is {}, which cannot be read as the schema's {}", path,
             field.name, own->to_string(), field.type->to_string());
      }
      position.reset();
    }
  }
  return positions;
}

InputPtr fragment_input(std::shared_ptr<const TableColumns> table, FragmentPlan plan, std::string path,
                        InputPtr input) {
  return std::make_shared<FragmentInput>(std::move(table), std::move(plan), std::move(path), std::move(input));
}

}  // namespace tailrace
