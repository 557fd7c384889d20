#include "import/json_file.h"

#include <algorithm>

#include "array/plain.h"
#include "base/limits.h"
#include "kernels/text_structure.h"

namespace tailrace {
namespace {

// Every object takes a value for every key that any object in its place has. So a little text with many different keys
// can stand for a vast table of nulls. These are far above what logs with optional keys come to.
constexpr uint64_t kFreeValues = uint64_t{1} << 27;
constexpr uint64_t kMostValuesPerByte = 100;
constexpr uint64_t kFreeValuesInRow = uint64_t{1} << 24;

}  // namespace

class JsonFile::Split final : public SplitBlock {
 public:
  Split(const TextBlock& block, const JsonLayout& layout) : block_(block), tree_(block, layout) {}

  uint64_t rows() const override { return tree_.root().cells.size(); }

  ArrayPtr parse(const TextColumn& column) const override {
    const JsonNode* node = tree_.root().find_field(column.name);
    if (node == nullptr) return null_array(column.reading.type, rows());
    return spread_field(parse_json_node(*node, column.reading.type, tree_.source(), refuse_bad_cells(block_)), *node,
                        rows());
  }

 private:
  const TextBlock& block_;
  JsonBlock tree_;
};

JsonFile::JsonFile(const FileBytes& bytes, const SurveyPlan& plan)
    : TextFile(bytes, plan.options.encoding, plan),
      layout_{.skips_bad_rows = plan.options.skips_bad_rows,
              .given = plan.given,
              .rules = json_rules(plan.options.date_format, !plan.given->has_dates())} {
  TextReader reader(bytes, plan.options.encoding, plan.scheduler.run());
  while (ascii::trim(reader.text()).empty() && !reader.is_last()) reader.skip(reader.text().size());
  layout_.is_array = ascii::trim(reader.text()).starts_with('[');
  const size_t first_row_end = kernels::find_json_object_ends(reader.text()).first;
  survey(reader, first_row_end == 0 ? reader.text().size() : first_row_end, plan);
}

size_t JsonFile::find_cut(std::string_view text) const { return find_last_json_row_end(text, layout_); }

std::unique_ptr<SplitBlock> JsonFile::split(const TextBlock& block) const {
  return std::make_unique<Split>(block, layout_);
}

std::function<SurveyedBlock()> JsonFile::survey_block(const TextBlock& block, bool wants_arrays) {
  const JsonBlock tree(block, layout_);
  const std::span<const Cell> rows = tree.root().cells;
  const auto shape = std::make_shared<JsonShape>();
  SurveyedBlock surveyed{.rows = rows.size()};
  for (const auto& node : tree.root().fields) {
    JsonShape& column = shape->field(shape->index_of_field(node->key));
    ArrayPtr values;
    if (node->given == nullptr) {
      values = column.survey(*node, rows, tree.source(), wants_arrays);
    } else if (wants_arrays) {
      const TypePtr type = layout_.given->find(node->key);
      values = guess_column([&](const OnBadCell& on_bad_cell) {
                 return parse_json_node(*node, type, tree.source(), on_bad_cell);
               }).array;
    }
    surveyed.columns.push_back({.guess = {values ? spread_field(values, *node, rows.size()) : nullptr}});
  }
  const uint64_t longest = rows.empty() ? 0 : std::ranges::max(rows, {}, &Cell::size).size;

  return [this, shape, longest, bad_rows = tree.bad_rows(), surveyed = std::move(surveyed)]() mutable {
    const size_t known = shape_.field_count();
    for (size_t i = 0; i < shape->field_count(); ++i) {
      surveyed.columns[i].source = shape_.index_of_field(shape->field(i).key());
      key_count_ += shape_.field(surveyed.columns[i].source).merge(shape->field(i));
    }
    key_count_ += shape_.field_count() - known;
    if (key_count_ > limits::kTextFields) fail(ErrorCode::kLimit, "there are more than {} keys", limits::kTextFields);
    longest_row_ = std::max(longest_row_, longest);
    note_passed().bad_rows.add(bad_rows);
    return std::move(surveyed);
  };
}

void JsonFile::settle(std::span<JsonFile* const> files, const TypeHints& hints) {
  JsonShape table;
  for (const JsonFile* file : files) {
    for (size_t i = 0; i < file->shape_.field_count(); ++i) {
      const JsonShape& column = file->shape_.field(i);
      table.field(table.index_of_field(column.key())).merge(column);
    }
  }
  std::vector<TypePtr> types(table.field_count());
  for (JsonFile* file : files) {
    std::vector<TextColumn> columns;
    for (uint32_t source = 0; source < file->shape_.field_count(); ++source) {
      const std::string& name = file->shape_.field(source).key();
      const size_t index = table.index_of_field(name);
      if (!types[index]) types[index] = file->layout_.given->find(name);
      if (!types[index]) types[index] = table.field(index).type(hints.find(name));
      columns.push_back({name, source, {types[index]}});
    }
    file->set_columns(std::move(columns));
    file->check_sparseness();
  }
}

void JsonFile::check_sparseness() const {
  JsonShape::Filled filled;
  for (const TextColumn& column : columns()) {
    const JsonShape::Filled values = shape_.field(column.source).count_filled(*column.reading.type, {rows(), 1});
    filled = {filled.in_all + values.in_all, filled.in_one_row + values.in_one_row};
  }
  const bool is_table_vast = filled.in_all > std::max(kFreeValues, kMostValuesPerByte * text_bytes());
  if (!is_table_vast && filled.in_one_row <= std::max(kFreeValuesInRow, longest_row_)) return;
  fail(ErrorCode::kLimit,
       "{}: its objects have so many different keys that {} would hold {} values, nearly all null; choose columns with "
       "`schema`, or make such objects maps or strings with `types`",
       name(), is_table_vast ? "the table" : "one row", is_table_vast ? filled.in_all : filled.in_one_row);
}

}  // namespace tailrace
