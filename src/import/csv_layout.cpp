#include "import/csv_layout.h"

#include <algorithm>

#include "import/csv_header.h"

namespace tailrace {
namespace {

/// Each field that a row may lack takes memory though it has no text, so their number is bounded.
constexpr size_t kMostOptionalFields = 16;

void skip_lines(TextReader& reader, uint64_t count) {
  while (count > 0) {
    const std::string_view text = reader.text();
    size_t end = 0;
    for (; count > 0 && text.find_first_of("\r\n", end) != text.npos; --count) end = next_line(text, end);
    if (count > 0 && reader.is_last()) fail(ErrorCode::kInvalidArgument, "`skip_rows` skips all of the text");
    if (end == 0) reader.widen();
    reader.skip(end);
  }
}

/// Passes the line by which a file tells Excel its delimiter, such as "sep=;".
std::optional<char> take_declared_delimiter(TextReader& reader, const CsvDialect& dialect) {
  const std::string_view text = reader.text();
  if (!text.starts_with("sep=") || text.substr(0, 6).find_first_of("\r\n") != 5) return std::nullopt;
  const char delimiter = text[4];
  if (delimiter == dialect.quote || delimiter == dialect.escape) return std::nullopt;
  skip_lines(reader, 1);
  return delimiter;
}

/// Whether a space follows the record's delimiters. It has been split with spaces skipped.
bool is_spaced(const CsvSample& sample, const SampleRecord& record) {
  const CellText source = sample.source();
  const auto follows_space = [&](Cell cell) {
    return source.text[cell.begin - (source.is_quoted(cell) ? 2 : 1)] == ' ';
  };
  const auto may_follow_space = [&](Cell cell) {
    return follows_space(cell) || source.is_quoted(cell) || cell.size == 0;
  };
  const std::span<const Cell> cells = std::span(record.cells).subspan(1);
  return sample.dialect().delimiter != ' ' && std::ranges::any_of(cells, follows_space) &&
         std::ranges::all_of(cells, may_follow_space);
}

/// Reads on until there are two records to compare, and picks the dialect that explains them and the rest.
CsvSample choose_sample(TextReader& reader, const TextOptions& options, const CellRules& rules, bool is_tsv) {
  // With spaces skipped, the quotes of `a, "b, c"` count too.
  CsvDialect usual{
      .delimiter = is_tsv ? '\t' : ',', .escape = options.escape, .comment = options.comment, .spaced = true};
  if (options.quote) usual.quote = options.quote->empty() ? std::nullopt : std::optional(options.quote->front());
  if (usual.escape == usual.quote) usual.escape.reset();
  const std::optional<char> declared = take_declared_delimiter(reader, usual);
  const std::optional<char> delimiter = options.delimiter ? options.delimiter : declared;
  usual.delimiter = delimiter.value_or(usual.delimiter);
  if (usual.delimiter == usual.quote || usual.delimiter == usual.escape) {
    fail(ErrorCode::kInvalidArgument, "the delimiter cannot also be the quote or the escape");
  }

  while (true) {
    reader.check_utf8();
    CsvSample sample = delimiter ? sample_with_best_quoting(reader, usual, rules, !options.quote)
                                 : sample_with_best_delimiter(reader, usual, rules, !options.quote);
    if (sample.records().size() < 2 && !reader.is_last()) {
      if (sample.records().empty() && sample.end() > 0) {
        reader.skip(sample.end());
      } else {
        reader.widen();
      }
      continue;
    }
    if (sample.records().empty() || sample.dialect().delimiter == usual.delimiter) return sample;
    if (sample.records().front().cells.size() != 1) return sample;
    CsvSample unsplit(reader, usual, rules);
    const auto is_one_cell = [](const SampleRecord& record) { return record.cells.size() == 1; };
    const bool is_one_column =
        std::ranges::all_of(unsplit.records(), is_one_cell) &&
        (options.skip_rows || options.header == false || HeaderFinder(sample, reader).is_one_column());
    return is_one_column ? std::move(unsplit) : std::move(sample);
  }
}

void read_names(const CsvSample& sample, const SampleRecord& header, CsvLayout& layout) {
  std::string scratch;
  size_t used = 0;
  for (size_t i = 0; i < header.cells.size(); ++i) {
    const std::string_view name = sample.source().value(header.cells[i], scratch);
    layout.names[i] = sample.source().is_quoted(header.cells[i]) ? name : ascii::trim(name);
    if (!layout.names[i].empty()) layout.required_fields = used = i + 1;
  }
  for (const SampleRecord& record : sample.records()) used = std::max(used, record.used);
  layout.names.resize(std::min(layout.names.size(), std::max(used, layout.required_fields + kMostOptionalFields)));
  if (layout.names.size() > layout.required_fields + kMostOptionalFields) {
    layout.required_fields = layout.names.size() - kMostOptionalFields;
  }
}

bool is_named_tsv(std::string_view name) {
  return name.ends_with(".tsv") || name.ends_with(".tsv.gz") || name.ends_with(".tsv.zst");
}

}  // namespace

CsvLayout read_csv_layout(TextReader& reader, const TextOptions& options, const CellRules& rules,
                          std::string_view file_name) {
  skip_lines(reader, options.skip_rows.value_or(0));
  const CsvSample sample = choose_sample(reader, options, rules, is_named_tsv(file_name));
  if (sample.records().empty()) {
    // With no header to look for, the blank lines of one column are its nulls.
    const bool has_nulls = options.header == false && sample.end() > 0 && sample.dialect().comment.empty() &&
                           reader.text().find(sample.dialect().delimiter) == std::string_view::npos;
    if (has_nulls) return {.dialect = sample.dialect(), .names = {""}, .required_fields = 1};
    reader.skip(sample.end());
    return {};
  }

  const HeaderFinder finder(sample, reader);
  const SampleRecord& top = sample.records().front();
  const bool may_have_title = !options.skip_rows && options.header != false;
  if (top.problem == CsvSplitter::Problem::kTooManyFields) fail_csv_problem(top.problem, reader.line_of(top.begin));
  const SampleRecord& first = may_have_title ? finder.first_record() : top;
  if (first.problem != CsvSplitter::Problem::kNone) fail_csv_problem(first.problem, reader.line_of(first.begin));

  CsvLayout layout{.dialect = sample.dialect(),
                   .names = std::vector<std::string>(first.cells.size()),
                   .required_fields = first.cells.size(),
                   .is_quoting_known = options.quote || !sample.dialect().quote || sample.has_quoting(),
                   .has_quoted_names = sample.has_quoted_cell(first),
                   .title = {static_cast<uint64_t>(&first - &top), reader.line_of(top.begin)}};
  layout.dialect.spaced = is_spaced(sample, first);
  if (options.header ? *options.header : finder.is_header(first)) {
    read_names(sample, first, layout);
    reader.skip(first.end);
  } else if (&first != &top) {
    reader.skip(first.begin);
  }
  return layout;
}

}  // namespace tailrace
