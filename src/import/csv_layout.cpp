#include "import/csv_layout.h"

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "import/cell_profile.h"

namespace tailrace {
namespace {

constexpr size_t kSampleRecords = 200;

/// Of two that make equally good tables the later wins, and any beats the comma, the likeliest to be mere text.
constexpr std::string_view kOtherDelimiters = "|;\t";

bool is_filled(const Cell& cell) { return !ascii::trim(cell.text).empty(); }

struct Record {
  std::vector<Cell> cells;
  size_t begin = 0;
  size_t end = 0;
  bool follows_blank = false;

  size_t filled() const { return std::ranges::count_if(cells, is_filled); }
  bool is_note() const { return cells.front().text.starts_with("# "); }
};

/// The first records that are not blank, as one delimiter cuts them.
struct Sample {
  CsvDialect dialect;
  std::vector<Record> records;
  const char* problem = nullptr;
  size_t end = 0;
  size_t width = 0;  // The commonest number of fields in the later half, which a title does not reach.

  Sample(const TextSurvey& survey, CsvDialect with) : dialect(with) {
    CsvSplitter splitter(survey.window().text, dialect, survey.is_last());
    bool follows_blank = false;
    while (records.size() < kSampleRecords && splitter.next()) {
      const std::span<const Cell> cells = splitter.cells();
      const bool is_blank = std::ranges::none_of(cells, is_filled);
      if (!is_blank) {
        records.push_back({{cells.begin(), cells.end()}, splitter.position(), splitter.end(), follows_blank});
      }
      follows_blank = is_blank;
    }
    problem = splitter.problem();
    end = splitter.position();

    std::map<size_t, size_t> counts;
    for (const Record& record : later_half()) ++counts[record.cells.size()];
    for (const auto& [fields, count] : counts) {
      if (width == 0 || count >= counts.at(width)) width = fields;
    }
  }

  std::span<const Record> later_half() const { return std::span(records).subspan(records.size() / 2); }

  struct Score {
    bool is_table = false;
    int64_t order = 0;  // Less for each row that is out of line once the table has begun.
    size_t size = 0;

    auto operator<=>(const Score&) const = default;
  };

  /// Higher is better.
  Score score() const {
    size_t fitting = 0;
    size_t misfits = problem != nullptr ? 1 : 0;
    for (const Record& record : records) {
      fitting += record.cells.size() == width ? 1 : 0;
      misfits += record.cells.size() != width && fitting > 0 ? 1 : 0;
    }
    const size_t first_fields = records.empty() ? 0 : records.front().cells.size();
    const bool is_column_of_lists = first_fields == 1 && misfits > 1 + fitting / 4;  // Such as "Action|Drama".
    if (width > 1 && !is_column_of_lists) return {true, -static_cast<int64_t>(misfits), fitting};
    return {.size = first_fields};  // A header that only a short row follows still shows the delimiter.
  }
};

Sample best_sample(const TextSurvey& survey, std::optional<char> delimiter) {
  // With spaces skipped, the quotes of `a, "b, c"` count too.
  Sample best(survey, {delimiter.value_or(','), true});
  if (delimiter) return best;
  for (const char candidate : kOtherDelimiters) {
    Sample sample(survey, {candidate, true});
    const Sample::Score score = sample.score();
    if (score > best.score() || (score == best.score() && score.is_table)) best = std::move(sample);
  }
  return best;
}

/// Tells names from data by the columns that hold numbers, dates or booleans further down.
class HeaderFinder {
 public:
  HeaderFinder(const Sample& sample, const TextBlock& window, const CsvOptions& options)
      : sample_(sample),
        window_(window),
        options_(options),
        nulls_(options),
        columns_(sample.width, CellProfile(options)) {
    for (const Record& record : sample.later_half()) {
      if (&record == sample.records.data() || record.cells.size() != sample.width) continue;
      for (size_t i = 0; i < sample.width; ++i) columns_[i].add(record.cells[i], nulls_);
    }
  }

  /// The first record after any title.
  const Record& first_record() const {
    const std::vector<Record>& records = sample_.records;
    const auto header = std::ranges::find_if_not(records, [&](const Record& record) { return may_be_title(record); });
    if (options_.skip_rows || options_.header == false || header == records.begin() || header == records.end()) {
      return records.front();
    }
    const Look look = look_of(*header);
    if (look != Look::kUnknown) return look == Look::kNames ? *header : records.front();

    // All is text, so only the shape of the lines above can tell.
    const std::span<const Record> above(records.begin(), header);
    const bool is_one_cell_each = std::ranges::all_of(above, [](const Record& record) { return record.filled() == 1; });
    const bool are_notes = std::ranges::all_of(above, [](const Record& record) { return record.is_note(); });
    if (header->follows_blank || are_notes || (is_one_cell_each && sample_.width > 2)) return *header;
    const Record& first = records.front();
    if (is_one_cell_each && is_filled(first.cells.front())) {
      fail(ErrorCode::kInvalidArgument, "{}: this is either a title or a header with one name; set `skip_rows`{}",
           window_.place_of(first.begin),
           first.cells.size() == 1 ? ", or the `delimiter` to one that the rows do not have" : " to 1 or 0");
    }
    return first;
  }

  bool is_header(const Record& first) const {
    if (options_.header) return *options_.header;
    if (look_of(first) != Look::kData) return true;
    if (may_be_numbered_names(first)) {
      fail(ErrorCode::kInvalidArgument, "{}: these numbers are either names or data; set `header` to true or false",
           window_.place_of(first.begin));
    }
    return false;
  }

 private:
  enum class Look { kNames, kData, kUnknown };

  Look look_of(const Record& record) const {
    if (record.cells.size() != sample_.width) return Look::kUnknown;
    Look look = Look::kUnknown;
    for (size_t i = 0; i < sample_.width; ++i) {
      if (!columns_[i].has_typed_values() || !is_filled(record.cells[i])) continue;
      CellProfile with_record = columns_[i];
      with_record.add(record.cells[i], nulls_);
      if (with_record.is_text()) return Look::kNames;
      if (!nulls_.is_null_as_value(ascii::trim(record.cells[i].text))) look = Look::kData;
    }
    return look;
  }

  bool may_be_title(const Record& record) const {
    if (record.cells.size() != sample_.width) return true;
    return record.filled() <= sample_.width / 2 && look_of(record) != Look::kData;
  }

  /// Columns are often named for years, and programs number them 0, 1, 2.
  bool may_be_numbered_names(const Record& record) const {
    std::vector<int64_t> numbers;
    for (size_t i = 0; i < sample_.width; ++i) {
      if (!columns_[i].has_typed_values() || !is_filled(record.cells[i])) continue;
      numbers.push_back(parse_int64(record.cells[i].text).value_or(-1));
    }
    const auto is_year = [](int64_t number) { return number >= 1800 && number <= 2200; };
    bool counts_from_zero = true;
    for (size_t i = 0; i < numbers.size(); ++i) counts_from_zero &= numbers[i] == static_cast<int64_t>(i);
    const bool is_numbering = counts_from_zero && (numbers.size() > 1 || !is_filled(record.cells.front()));
    return is_numbering || std::ranges::all_of(numbers, is_year);
  }

  const Sample& sample_;
  const TextBlock& window_;
  const CsvOptions& options_;
  NullCells nulls_;
  std::vector<CellProfile> columns_;
};

void skip_lines(TextSurvey& survey, uint64_t count) {
  while (count > 0) {
    const std::string_view text = survey.window().text;
    size_t end = 0;
    for (; count > 0; --count) {
      const size_t line_end = text.find_first_of("\r\n", end);
      if (line_end == text.npos) break;
      end = line_end + (text.substr(line_end).starts_with("\r\n") ? 2 : 1);
    }
    if (count > 0 && survey.is_last()) fail(ErrorCode::kInvalidArgument, "`skip_rows` skips all of the text");
    survey.pass(end, 0);
  }
}

/// Passes the line by which a file tells Excel its delimiter, such as "sep=;".
std::optional<char> take_declared_delimiter(TextSurvey& survey) {
  const std::string_view text = survey.window().text;
  if (!text.starts_with("sep=") || text.substr(0, 6).find_first_of("\r\n") != 5 || text[4] == '"') return std::nullopt;
  const char delimiter = text[4];
  skip_lines(survey, 1);
  return delimiter;
}

/// Whether a space follows the record's delimiters. It has been split with spaces skipped.
bool is_spaced(const Record& record, char delimiter) {
  const auto follows_space = [](const Cell& cell) { return *(cell.text.data() - (cell.quoted ? 2 : 1)) == ' '; };
  const auto may_follow_space = [&](const Cell& cell) {
    return follows_space(cell) || cell.quoted || cell.text.empty();
  };
  const std::span<const Cell> cells = std::span(record.cells).subspan(1);
  return delimiter != ' ' && std::ranges::any_of(cells, follows_space) && std::ranges::all_of(cells, may_follow_space);
}

}  // namespace

CsvLayout read_csv_layout(TextSurvey& survey, const CsvOptions& options) {
  skip_lines(survey, options.skip_rows.value_or(0));
  const std::optional<char> declared = take_declared_delimiter(survey);
  const std::optional<char> delimiter = options.delimiter ? options.delimiter : declared;

  Sample sample = best_sample(survey, delimiter);
  while (sample.records.size() < 2 && sample.problem == nullptr && !survey.is_last()) {
    survey.pass(sample.records.empty() ? sample.end : 0, 0);
    sample = best_sample(survey, delimiter);
  }
  if (sample.records.empty()) {
    if (sample.problem != nullptr) fail_corrupt("{}: {}", survey.window().place_of(sample.end), sample.problem);
    return {};
  }

  const HeaderFinder finder(sample, survey.window(), options);
  const Record& first = finder.first_record();
  CsvLayout layout{.dialect = {sample.dialect.delimiter, is_spaced(first, sample.dialect.delimiter)},
                   .names = std::vector<std::string>(first.cells.size()),
                   .required_fields = first.cells.size()};
  size_t data_begin = first.begin;
  if (finder.is_header(first)) {
    std::string scratch;
    for (size_t i = 0; i < first.cells.size(); ++i) {
      const std::string_view name = first.cells[i].value(scratch);
      layout.names[i] = first.cells[i].quoted ? name : ascii::trim(name);
      if (!layout.names[i].empty()) layout.required_fields = i + 1;
    }
    data_begin = first.end;
  }
  if (data_begin > 0) survey.pass(data_begin, 0);
  return layout;
}

}  // namespace tailrace
