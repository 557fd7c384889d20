#include "import/csv_sample.h"

#include <algorithm>
#include <map>

namespace tailrace {
namespace {

constexpr size_t kSampleRecords = 200;

size_t count_typed_columns(const CsvSample& sample) {
  return std::ranges::count_if(sample.columns(), &CellProfile::has_typed_values);
}

/// Whether each comma of the first record is part of prose, as in "Smith, J", or of a number.
bool has_commas_as_text(const CsvSample& sample) {
  const SampleRecord& first = sample.records().front();
  const std::string_view line = sample.source().text.substr(first.begin, first.end - first.begin);
  for (size_t comma = line.find(','); comma != line.npos; comma = line.find(',', comma + 1)) {
    if (comma == 0 || comma + 1 == line.size()) return false;
    if (line[comma + 1] != ' ' && !(ascii::is_digit(line[comma - 1]) && ascii::is_digit(line[comma + 1]))) return false;
  }
  return true;
}

/// Of two delimiters that explain the lines equally well. The later is the less likely to be mere text.
bool wins_tie(const CsvSample& later, const CsvSample& earlier, const TextReader& reader) {
  if (later.dialect().delimiter == '\t' || (earlier.dialect().delimiter == ',' && has_commas_as_text(later))) {
    return true;
  }
  const size_t typed = count_typed_columns(later);
  if (typed != count_typed_columns(earlier)) return typed > count_typed_columns(earlier);
  fail(ErrorCode::kInvalidArgument, R"(line {}: either "{}" or "{}" may lie between the cells; set `delimiter`)",
       reader.line_of(later.records().front().begin), earlier.dialect().delimiter, later.dialect().delimiter);
}

}  // namespace

CsvSample::CsvSample(const TextReader& reader, CsvDialect dialect, CellRules rules)
    : text_(reader.text()), dialect_(std::move(dialect)), quoting_(dialect_), rules_(std::move(rules)) {
  rules_.delimiter = dialect_.delimiter;
  CsvSplitter splitter(text_, dialect_, reader.is_last());
  bool follows_blank = false;
  while (records_.size() < kSampleRecords && splitter.next()) {
    SampleRecord record{.begin = splitter.position(), .end = splitter.end(), .problem = splitter.problem()};
    record.is_note = text_[record.begin] == '#';
    if (record.problem == CsvSplitter::Problem::kNone) {
      record.cells.assign(splitter.cells().begin(), splitter.cells().end());
    }
    for (size_t i = 0; i < record.cells.size(); ++i) {
      if (trimmed(record.cells[i]).empty()) continue;
      ++record.filled;
      record.used = i + 1;
    }
    const bool is_blank = record.filled == 0 && !record.cells.empty();
    record.follows_blank = std::exchange(follows_blank, is_blank);
    if (!is_blank) records_.push_back(std::move(record));
  }
  end_ = splitter.position();
  find_width();
}

void CsvSample::find_width() {
  std::map<size_t, size_t> counts;
  for (const SampleRecord& record : later_half()) ++counts[record.cells.size()];
  counts.erase(0);
  if (counts.empty() && !records_.empty()) width_ = records_.front().cells.size();
  for (const auto& [fields, count] : counts) {
    if (width_ == 0 || count >= counts.at(width_)) width_ = fields;
  }
  const auto fills_last = [&](const SampleRecord& record) {
    return record.cells.size() == width_ && record.used == width_;
  };
  if (width_ > 1 && std::ranges::none_of(records_, fills_last)) --width_;
}

bool CsvSample::spans_table(const SampleRecord& record) const {
  return !record.cells.empty() && record.cells.size() >= width_ && record.used <= width_;
}

const std::vector<CellProfile>& CsvSample::columns() const {
  if (!columns_.empty()) return columns_;
  columns_.resize(width_, CellProfile(rules_));
  // The first record that spans the table may be its header.
  const auto first = std::ranges::find_if(records_, [&](const SampleRecord& record) { return spans_table(record); });
  // So may the next, if the first is a title that has been padded.
  const auto has_digits = [&](const SampleRecord& record) {
    return std::ranges::any_of(text_.substr(record.begin, record.end - record.begin), ascii::is_digit);
  };
  const bool has_title = records_.end() - first > 2 && first->filled <= width_ / 2 && !has_digits(first[1]);
  for (const SampleRecord& record : later_half()) {
    if (!spans_table(record) || &record == &*first || (has_title && &record == &first[1])) continue;
    for (size_t i = 0; i < width_; ++i) columns_[i].add(source(), record.cells[i], rules_);
  }
  return columns_;
}

bool CsvSample::has_quoted_cell(const SampleRecord& record) const {
  return std::ranges::any_of(record.cells, [&](Cell cell) { return source().is_quoted(cell); });
}

bool CsvSample::has_quoting() const {
  const auto has_quoted = [&](const SampleRecord& record) { return has_quoted_cell(record); };
  if (records_.empty()) return false;
  return has_quoted(records_.front()) ||
         std::cmp_greater(2 * std::ranges::count_if(records_, has_quoted), records_.size());
}

CsvSample::Score CsvSample::score() const {
  Score score{.is_table = width_ > 1};
  bool has_begun = false;
  for (const SampleRecord& record : records_) {
    has_begun |= spans_table(record);
    if (!spans_table(record)) --(has_begun ? score.order : score.explained);
    score.tidy_cells -= std::ranges::count_if(record.cells, [&](Cell cell) {
      return !source().is_quoted(cell) && source().raw(cell).find('"') != std::string_view::npos;
    });
  }
  // A header that only a short row follows still shows the delimiter.
  return score.is_table ? score : Score{.order = records_.empty() ? 0 : std::ssize(records_.front().cells)};
}

CsvSample sample_with_best_quoting(const TextReader& reader, const CsvDialect& dialect, const CellRules& rules,
                                   bool may_drop_quotes) {
  CsvSample sample(reader, dialect, rules);
  if (!may_drop_quotes || !is_often_unquoted(dialect.delimiter) || sample.has_quoting()) return sample;
  CsvDialect unquoted = dialect;
  unquoted.quote.reset();
  CsvSample other(reader, unquoted, rules);
  const CsvSample::Score score = other.score();
  return score.is_table && score > sample.score() ? std::move(other) : std::move(sample);
}

CsvSample sample_with_best_delimiter(const TextReader& reader, const CsvDialect& usual, const CellRules& rules,
                                     bool may_drop_quotes) {
  std::optional<CsvSample> best;
  for (const char delimiter : {',', '|', ';', '\t'}) {
    if (delimiter != usual.delimiter && reader.text().find(delimiter) == std::string_view::npos) continue;
    if (delimiter == usual.quote || delimiter == usual.escape) continue;
    CsvDialect dialect = usual;
    dialect.delimiter = delimiter;
    CsvSample sample = sample_with_best_quoting(reader, dialect, rules, may_drop_quotes);
    const CsvSample::Score score = sample.score();
    const bool is_tie = best && score == best->score();
    if (is_tie ? (score.is_table ? wins_tie(sample, *best, reader) : delimiter == usual.delimiter)
               : !best || score > best->score()) {
      best = std::move(sample);
    }
  }
  return *std::move(best);
}

}  // namespace tailrace
