#include "dataset/file_scan.h"

#include <map>

#include "array/operators.h"
#include "array/plain.h"
#include "dataset/cast.h"
#include "dataset/widening.h"

namespace tailrace {
namespace {

const FileConstant* find_constant(const FilePlan& plan, uint32_t column) {
  const auto found = std::ranges::find(plan.constants, column, &FileConstant::column);
  return found == plan.constants.end() ? nullptr : &*found;
}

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
    return split;
  }

 private:
  std::unique_ptr<SplitCursor> cursor_;
  Recipes recipes_;
};

class FileScan final : public InputScan {
 public:
  FileScan(TableFile file, const Input& input, const InputRequest& request) : file_(std::move(file)) {
    InputRequest own{.split_bytes = request.split_bytes};
    std::map<ColumnPath, size_t> sources;
    const auto read = [&](const ColumnPath& path) {
      const auto [entry, is_new] = sources.try_emplace(path, sources.size());
      if (is_new) own.columns.push_back(path);
      return entry->second;
    };
    std::vector<Recipe> recipes;
    recipes.reserve(request.columns.size());
    for (const ColumnPath& column : request.columns) recipes.push_back(recipe_for(file_, column, read));
    recipes_ = std::make_shared<std::vector<Recipe>>(std::move(recipes));
    scan_ = input.scan(std::move(own));
  }

  std::optional<std::vector<Boundary>> boundaries() const override { return scan_->boundaries(); }
  const FileBytes* file() const override { return scan_->file(); }

  void add_extents(size_t column, const Selection& rows, std::vector<Extent>& extents) const override {
    if (const std::optional<size_t> source = (*recipes_)[column].source) scan_->add_extents(*source, rows, extents);
  }

  std::unique_ptr<SplitCursor> cursor() const override {
    return std::make_unique<FileCursor>(scan_->cursor(), recipes_);
  }

  std::vector<Zone> zones(const ColumnPath& column, RowRange rows, Level level) const override {
    if (const std::optional<ColumnPath> path = file_.comparable_path(column)) return scan_->zones(*path, rows, level);
    std::optional<Statistics> known = level == Level::kFooter ? file_.constant(column) : std::nullopt;
    if (!known) return {};
    if (known->null_count == 1U) known->null_count = rows.size();
    return {{rows, *std::move(known)}};
  }

  void add_zone_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const override {
    if (const std::optional<ColumnPath> path = file_.comparable_path(column))
      scan_->add_zone_extents(*path, rows, extents);
  }

  std::vector<RowRange> may_contain(const ColumnPath& column, std::span<const Scalar> values,
                                    RowRange rows) const override {
    const std::optional<ColumnPath> path = file_.comparable_path(column);
    return path ? scan_->may_contain(*path, values, rows) : std::vector{rows};
  }

  void add_probe_extents(const ColumnPath& column, RowRange rows, std::vector<Extent>& extents) const override {
    if (const std::optional<ColumnPath> path = file_.comparable_path(column))
      scan_->add_probe_extents(*path, rows, extents);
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

  TableFile file_;
  Recipes recipes_;
  std::shared_ptr<const InputScan> scan_;
};

class FileInTable final : public Input {
 public:
  FileInTable(TableFile file, InputPtr input) : file_(std::move(file)), input_(std::move(input)) {}

  const Field& schema() const override { return file_.table.schema; }
  std::optional<uint64_t> num_rows() const override { return input_->num_rows(); }

  std::shared_ptr<const InputScan> scan(InputRequest request) const override {
    return std::make_shared<FileScan>(file_, *input_, request);
  }

 private:
  TableFile file_;
  InputPtr input_;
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

std::optional<Statistics> TableFile::constant(const ColumnPath& column) const {
  if ((*plan.positions)[column[0]]) return std::nullopt;
  const FileConstant* found = find_constant(plan, column[0]);
  if (!found) return Statistics{.null_count = 1};
  if (!is_known(found->scalar)) return std::nullopt;
  return Statistics{found->scalar, found->scalar, 0, 0, true, true};
}

InputPtr in_table(TableFile file, InputPtr input) {
  return std::make_shared<FileInTable>(std::move(file), std::move(input));
}

}  // namespace tailrace
