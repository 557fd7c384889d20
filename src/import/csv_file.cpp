#include "import/csv_file.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "import/csv_sample.h"
#include "import/json_columns.h"

namespace tailrace {
namespace {

/// A nameless column becomes "column3", and a second "id" becomes "id_1".
std::vector<std::string> unique_names(const std::vector<std::string>& header) {
  std::unordered_set<std::string> taken(header.begin(), header.end());
  std::unordered_map<std::string, size_t> repeats;
  std::vector<std::string> names;
  for (const std::string& given : header) {
    std::string name = given;
    if (given.empty() || !repeats.try_emplace(given).second) {
      const std::string stem = given.empty() ? format("column{}", names.size()) : given;
      for (name = stem; !taken.insert(name).second;) name = format("{}_{}", stem, ++repeats[given]);
    }
    names.push_back(std::move(name));
  }
  return names;
}

/// Whether the text is at fault, and not its storage or the options.
bool is_malformed(const Error& error) {
  return error.code() == ErrorCode::kCorrupt || error.code() == ErrorCode::kLimit;
}

}  // namespace

class CsvFile::Split final : public SplitBlock {
 public:
  Split(const CsvFile& file, const TextBlock& block) : file_(file), block_(block), cells_(file.split_rows(block)) {}

  uint64_t rows() const override { return cells_.rows(); }

  ArrayPtr parse(const TextColumn& column) const override {
    return file_.parse_field(cells_.column(column.source), column.source, column.reading, refuse_bad_cells(block_));
  }

 private:
  const CsvFile& file_;
  const TextBlock& block_;
  CsvBlock cells_;
};

CsvFile::CsvFile(const FileBytes& bytes, const SurveyPlan& plan)
    : TextFile(bytes, plan.options.encoding, plan),
      rules_{.null_values = plan.options.null_values,
             .decimal = plan.options.decimal,
             .date_format = plan.options.date_format,
             .infers_epochs = !plan.given->has_dates()},
      skips_bad_rows_(plan.options.skips_bad_rows),
      drops_unknown_keys_(plan.given->is_complete()) {}

std::shared_ptr<CsvFile> CsvFile::read(const FileBytes& bytes, const SurveyPlan& plan) {
  auto file = std::make_shared<CsvFile>(bytes, plan);
  try {
    file->survey_as(plan.options, bytes, plan);
  } catch (const Error& error) {
    // A quote that the first rows did not show may be mere text. It is if that explains all of the file.
    const CsvLayout& layout = file->layout_;
    if (!is_malformed(error) || layout.is_quoting_known || !is_often_unquoted(layout.dialect.delimiter)) throw;
    TextOptions unquoted = plan.options;
    unquoted.delimiter = layout.dialect.delimiter;
    unquoted.quote = "";
    file = std::make_shared<CsvFile>(bytes, plan);
    file->survey_as(unquoted, bytes, plan);
  }
  if (file->quotes_.doubt_line && !file->quotes_.is_proved) {
    fail(ErrorCode::kInvalidArgument,
         "line {}: quotes either make one cell of several lines, or are text in rows of their own; set `quote` to "
         "'\"', or make it empty",
         *file->quotes_.doubt_line);
  }
  return file;
}

void CsvFile::survey_as(const TextOptions& options, const FileBytes& bytes, const SurveyPlan& plan) {
  constexpr size_t kUsualCellBytes = 8;
  TextReader reader(bytes, options.encoding, plan.scheduler.run());
  // A file's format is told from its bytes, in which JSON in UTF-16 looks like any other text.
  if (!options.encoding.empty() && detect_decoded_text(reader.text()).value_or(TextFormat::kCsv) != TextFormat::kCsv) {
    fail(ErrorCode::kInvalidArgument,
         "the text is JSON; with `encoding`, that takes a name such as x.json, or `format`");
  }
  layout_ = read_csv_layout(reader, options, rules_, bytes.name());
  rules_.delimiter = layout_.dialect.delimiter;
  note_passed().title = layout_.title;
  are_quotes_proved_ = options.quote || !layout_.dialect.quote || layout_.has_quoted_names;

  const bool has_header = std::ranges::any_of(layout_.names, [](const std::string& name) { return !name.empty(); });
  for (std::string& name : unique_names(layout_.names)) {
    const TypePtr given = plan.given->find(name);
    const bool is_margin = has_header && layout_.names[fields_.size()].empty();
    fields_.push_back({std::move(name), given, given || !plan.given->is_complete(), is_margin, CellProfile(rules_)});
  }
  is_text_ = std::vector<std::atomic<bool>>(fields_.size());
  survey(reader, kUsualCellBytes * fields_.size(), plan);
}

size_t CsvFile::find_cut(std::string_view text) const { return find_last_csv_record_end(text, layout_.dialect); }

std::function<SurveyedBlock()> CsvFile::survey_block(const TextBlock& block, bool wants_arrays) {
  const CsvBlock cells = split_rows(block);
  const bool looks_at_quotes = !are_quotes_proved_ && cells.has_long_records();
  const QuoteEvidence quotes = looks_at_quotes ? find_quote_evidence(block, layout_, rules_) : QuoteEvidence();
  if (quotes.is_proved) are_quotes_proved_ = true;

  SurveyedBlock surveyed{.rows = cells.rows()};
  std::vector<CellProfile> profiles(fields_.size(), CellProfile(rules_));
  LineCounter lines(block);
  for (uint32_t field = 0; field < fields_.size(); ++field) {
    if (!fields_[field].is_wanted) continue;
    CellProfile& profile = profiles[field];
    surveyed.columns.push_back({field, survey_field(cells.column(field), field, wants_arrays, profile)});
    if (profile.doubt()) profile.doubt()->line = lines.line_of(profile.doubt()->position);
    if (!fields_[field].given && profile.is_text()) is_text_[field] = true;
  }

  return [this, quotes, passed = cells.passed_lines(), profiles = std::move(profiles),
          surveyed = std::move(surveyed)]() mutable {
    for (size_t field = 0; field < fields_.size(); ++field) fields_[field].profile.merge(profiles[field]);
    note_passed().bare_rows.add(passed.bare_rows);
    note_passed().bad_rows.add(passed.bad_rows);
    quotes_.is_proved |= quotes.is_proved;
    if (!quotes_.doubt_line) quotes_.doubt_line = quotes.doubt_line;
    return std::move(surveyed);
  };
}

GuessedColumn CsvFile::survey_field(const Cells& cells, size_t field, bool wants_array, CellProfile& profile) const {
  const TypePtr& given = fields_[field].given;
  if (!given || !is_nested(*given)) {
    return survey_cells(cells, is_text_[field] ? utf8_type(true) : given, rules_, wants_array, profile);
  }
  if (!wants_array) return {};
  return guess_column([&](const OnBadCell& on_bad_cell) { return parse_field(cells, field, {given}, on_bad_cell); });
}

ArrayPtr CsvFile::parse_field(const Cells& cells, size_t field, const ColumnReading& reading,
                              const OnBadCell& on_bad_cell) const {
  const std::string& name = fields_[field].name;
  if (!is_nested(*reading.type)) return parse_cells(cells, name, reading, rules_, on_bad_cell);
  return parse_json_cells(cells, name, reading.type, rules_, drops_unknown_keys_, on_bad_cell);
}

std::unique_ptr<SplitBlock> CsvFile::split(const TextBlock& block) const {
  return std::make_unique<Split>(*this, block);
}

CsvBlock CsvFile::split_rows(const TextBlock& block) const {
  CsvBlock cells(block, layout_, rules_, skips_bad_rows_);
  if (!skips_bad_rows_) return cells;
  Bitmap bad_rows(cells.rows(), false);
  for (size_t field = 0; field < fields_.size(); ++field) {
    if (fields_[field].given) bad_rows.or_with(find_unreadable_rows(cells, field).view());
  }
  cells.drop(bad_rows.view());
  return cells;
}

/// The spelling is not yet settled, so a cell is bad only if it has no value in any.
Bitmap CsvFile::find_unreadable_rows(const CsvBlock& block, size_t field) const {
  const auto find_with = [&](char mark, DateOrder order) {
    Bitmap unreadable(block.rows(), false);
    const ColumnReading reading{fields_[field].given, {rules_.decimal.value_or(mark), order}};
    parse_field(block.column(field), field, reading,
                [&](Cell cell, const auto&) { unreadable.set(block.row_of(cell), true); });
    return unreadable;
  };
  Bitmap unreadable = find_with('.', DateOrder::kDayFirst);
  if (unreadable.view().count_set() > 0) unreadable.and_with(find_with(',', DateOrder::kMonthFirst).view());
  return unreadable;
}

}  // namespace tailrace
