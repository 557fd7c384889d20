#include "dataset/file_scan.h"

#include <map>

#include "array/operators.h"
#include "array/plain.h"
#include "dataset/cast.h"
#include "dataset/widening.h"
#include "expr/filter.h"

namespace tailrace {
namespace {

const FileConstant* find_constant(const FilePlan& plan, uint32_t column) {
  const auto found = std::ranges::find(plan.constants, column, &FileConstant::column);
  return found == plan.constants.end() ? nullptr : &*found;
}

/// What is known of a column without looking into the file.
std::vector<Zone> known_zones(const FilePlan& plan, uint32_t column, RowRange rows) {
  if ((*plan.positions)[column]) return {};
  const FileConstant* constant = find_constant(plan, column);
  if (!constant) return {{rows, {.null_count = rows.size()}}};
  if (!is_known(constant->scalar)) return {};
  return {{rows, {.min = constant->scalar, .max = constant->scalar, .null_count = 0, .nan_count = 0}}};
}

/// The table's filter as one of its files sees it. An input only prunes, so rows are left for the table's to judge.
class FileFilter final : public Filter {
 public:
  FileFilter(const TableFile& file, std::shared_ptr<const Filter> filter)
      : plan_(file.plan), filter_(std::move(filter)) {
    for (const ColumnPath& column : filter_->columns()) {
      const std::optional<ColumnPath> path = file.comparable_path(column);
      indices_.push_back(path ? std::optional(columns_.size()) : std::nullopt);
      if (path) columns_.push_back(*path);
    }
  }

  const std::vector<ColumnPath>& columns() const override { return columns_; }
  Selection apply(std::span<const ArrayPtr>, const Selection& rows) const override { return rows; }

  std::vector<RowRange> prune(RowRange rows, const Zones& zones) const override {
    return filter_->prune(rows, [&](size_t column, RowRange part) {
      return indices_[column] ? zones(*indices_[column], part)
                              : known_zones(plan_, filter_->columns()[column][0], part);
    });
  }

 private:
  const FilePlan& plan_;
  std::shared_ptr<const Filter> filter_;
  std::vector<ColumnPath> columns_;
  std::vector<std::optional<size_t>> indices_;  // For each of the table's filter's columns, its place among ours.
};

/// How one requested column is made.
struct Recipe {
  TypePtr type;

  /// Among the columns that are read from the file. Without it, the column is `constant`, or else null.
  std::optional<size_t> source;
  ArrayPtr constant;

  /// What is read is cast to `cast_to`, and then `within` leads to the field that is wanted.
  TypePtr cast_to;
  ColumnPath within;
  std::string place;

  ArrayPtr make(const InputSplit& split) const {
    if (!source) return constant ? repeat(constant, split.rows.size()) : null_array(type, split.rows.size());
    ArrayPtr array = cast(split.columns[*source], cast_to, place);
    return within.empty() ? array : project(std::move(array), within);
  }
};

using Recipes = std::shared_ptr<const std::vector<Recipe>>;

class FileCursor final : public SplitCursor {
 public:
  FileCursor(std::unique_ptr<SplitCursor> cursor, Recipes recipes)
      : cursor_(std::move(cursor)), recipes_(std::move(recipes)) {}

  std::optional<InputSplit> next(RowRange wanted) override {
    std::optional<InputSplit> read = cursor_->next(wanted);
    if (!read) return std::nullopt;
    InputSplit split{.rows = read->rows, .stored_bytes = read->stored_bytes};
    for (const Recipe& recipe : *recipes_) split.columns.push_back(recipe.make(*read));
    if (!read->prefetch) return split;
    split.prefetch = [prefetch = std::move(read->prefetch), recipes = recipes_](std::span<const size_t> columns) {
      std::vector<size_t> sources;
      for (const size_t column : columns) {
        if (const auto source = (*recipes)[column].source) sources.push_back(*source);
      }
      prefetch(sources);
    };
    return split;
  }

 private:
  std::unique_ptr<SplitCursor> cursor_;
  Recipes recipes_;
};

class FileScan final : public InputScan {
 public:
  FileScan(const TableFile& file, const Input& input, const InputRequest& request) {
    InputRequest own{.prune = request.prune ? std::make_shared<FileFilter>(file, request.prune) : nullptr,
                     .split_bytes = request.split_bytes};
    std::map<ColumnPath, size_t> sources;
    const auto read = [&](const ColumnPath& path) {
      const auto [entry, is_new] = sources.try_emplace(path, sources.size());
      if (is_new) own.columns.push_back(path);
      return entry->second;
    };
    std::vector<Recipe> recipes;
    recipes.reserve(request.columns.size());
    for (const ColumnPath& column : request.columns) recipes.push_back(recipe_for(file, column, read));
    recipes_ = std::make_shared<std::vector<Recipe>>(std::move(recipes));
    scan_ = input.scan(std::move(own));
  }

  std::unique_ptr<SplitCursor> cursor() const override {
    return std::make_unique<FileCursor>(scan_->cursor(), recipes_);
  }

 private:
  template <class Read>
  static Recipe recipe_for(const TableFile& file, const ColumnPath& column, const Read& read) {
    const Field& top = file.table.schema.type->fields[column[0]];
    Recipe recipe{.type = field_at(file.table.schema, column).type};
    const std::optional<uint32_t> position = (*file.plan.positions)[column[0]];
    if (!position) {
      if (const FileConstant* constant = find_constant(file.plan, column[0])) recipe.constant = constant->value;
    } else if (const std::optional<ColumnPath> path = file.comparable_path(column)) {
      recipe.source = read(*path);
      recipe.cast_to = recipe.type;
    } else {
      recipe.source = read({*position});
      recipe.cast_to = top.type;
      recipe.within.assign(column.begin() + 1, column.end());
    }
    recipe.place = format("{}: column \"{}\", {}", file.description.path, top.name, file.table.reasons[column[0]]);
    return recipe;
  }

  Recipes recipes_;
  std::shared_ptr<const InputScan> scan_;
};

}  // namespace

std::optional<ColumnPath> TableFile::comparable_path(const ColumnPath& column) const {
  const std::optional<uint32_t> position = (*plan.positions)[column[0]];
  if (!position) return std::nullopt;
  const TypePtr& own = description.schema.type->fields[*position].type;
  const TypePtr& wanted = table.schema.type->fields[column[0]].type;
  if (!same_values(own, wanted) && !(is_plain_integer(*own) && is_plain_integer(*wanted))) return std::nullopt;
  ColumnPath path = column;
  path[0] = *position;
  return path;
}

bool TableFile::is_ruled_out(const Filter& filter, uint64_t rows) const {
  const auto zones = [&](size_t column, RowRange part) { return known_zones(plan, filter.columns()[column][0], part); };
  return filter.prune({0, rows}, zones).empty();
}

std::shared_ptr<const InputScan> scan_file(const TableFile& file, const Input& input, const InputRequest& request) {
  return std::make_shared<FileScan>(file, input, request);
}

}  // namespace tailrace
