#include "import/csv_header.h"

#include <algorithm>

namespace tailrace {
namespace {

constexpr size_t kMostTitleLines = 20;
constexpr std::string_view kNamesOrData = "these cells are either names or data; set `header` to true or false";

bool has_even_steps(std::span<const int64_t> numbers) {
  const auto step = [&](size_t i) { return Int128{numbers[i]} - numbers[i - 1]; };
  for (size_t i = 2; i < numbers.size(); ++i) {
    if (step(i) != step(1)) return false;
  }
  return numbers.size() > 2 && step(1) != 0;
}

bool ascend_at_length(std::span<const int64_t> numbers) {
  constexpr size_t kBeyondChance = 6;
  return numbers.size() >= kBeyondChance && std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end();
}

}  // namespace

void HeaderFinder::refuse(const SampleRecord& record, std::string_view doubt) const {
  fail(ErrorCode::kInvalidArgument, "line {}: {}", reader_.line_of(record.begin), doubt);
}

HeaderFinder::Look HeaderFinder::look_of(const SampleRecord& record, std::span<const CellProfile> columns) const {
  Look look;
  bool is_in_corner = true;
  for (size_t i = 0; i < std::min(sample_.width(), record.cells.size()); ++i) {
    const std::string_view text = sample_.trimmed(record.cells[i]);
    is_in_corner &= text.empty();
    if (!columns[i].has_typed_values()) continue;
    if (sample_.rules().is_null_as_value(text)) {
      look.nulls += !is_in_corner;
      continue;
    }
    CellProfile with_record = columns[i];
    with_record.add_value(text, 0, sample_.rules());
    if (!with_record.has_typed_values()) {
      ++look.names;
      continue;
    }
    look.values.push_back(i);
    if (const std::optional<int64_t> number = parse_int64(text)) look.numbers.push_back(*number);
  }
  return look;
}

/// Whether the cell is a number, a date or a time by itself. Words such as "True" and "Nan" may well be names.
bool HeaderFinder::is_value(Cell cell) const {
  CellProfile profile(sample_.rules());
  profile.add(sample_.source(), cell, sample_.rules());
  return profile.has_typed_values() && std::ranges::any_of(sample_.trimmed(cell), ascii::is_digit);
}

/// The first record that has the table's width, and is not a note or a title that a spreadsheet has padded to it.
const SampleRecord* HeaderFinder::find_table() const {
  const std::span<const SampleRecord> records = sample_.records();
  const auto may_be_title = [&](const SampleRecord& record) {
    if (!sample_.spans_table(record)) return true;
    return (record.is_note || record.filled <= sample_.width() / 2) && !look_of(record).is_data();
  };
  const auto found = std::ranges::find_if_not(records, may_be_title);
  return found == records.end() ? nullptr : &*found;
}

bool HeaderFinder::is_one_column() const {
  const SampleRecord& first = sample_.records().front();
  if (first.cells.size() != 1 || first.is_note) return false;
  const SampleRecord* header = find_table();
  if (header == nullptr) return true;
  const Look look = look_of(*header);
  if (look.is_names()) return false;
  if (look.is_data() || sample_.score().order < 0) return true;
  if (header->follows_blank) return false;
  if (sample_.width() > 2 && sample_.trimmed(first.cells.front()).find(' ') != std::string_view::npos) {
    refuse(first,
           "this is either a title or the name of the only column; set `skip_rows`, or the `delimiter` to \",\"");
  }
  return true;
}

const SampleRecord& HeaderFinder::first_record() const {
  const SampleRecord& first = first_by_shape();
  const SampleRecord* header = find_header_below_labels(first);
  if (header == nullptr) return first;
  check_is_title({&first, header}, *header);
  return *header;
}

/// Labels with their values may be as wide as the table. Then a blank line and a row of names show where it starts.
const SampleRecord* HeaderFinder::find_header_below_labels(const SampleRecord& first) const {
  const std::span<const SampleRecord> later(&first + 1, &sample_.records().back() + 1);
  for (size_t i = 0; i + 1 < std::min(later.size(), kMostTitleLines); ++i) {
    const bool starts_section = later[i].follows_blank && !later[i + 1].follows_blank;
    if (!starts_section || !sample_.spans_table(later[i])) continue;
    std::vector<CellProfile> columns(sample_.width(), CellProfile(sample_.rules()));
    for (const SampleRecord& row : later.subspan(i + 1)) {
      if (!sample_.spans_table(row)) continue;
      for (size_t k = 0; k < columns.size(); ++k) columns[k].add(sample_.source(), row.cells[k], sample_.rules());
    }
    const Look look = look_of(later[i], columns);
    if (!look.is_names() || !look.values.empty()) continue;
    const auto is_names = [&](const SampleRecord& record) { return look_of(record, columns).is_names(); };
    const auto is_data = [&](const SampleRecord& record) { return look_of(record, columns).is_data(); };
    // One word may stand for a missing number, but hardly if a line above has a word there too.
    if (look.names == 1 && std::ranges::none_of(later.first(i), is_names)) continue;
    const bool are_labels = std::ranges::any_of(first.cells, [&](Cell cell) { return is_value(cell); }) &&
                            std::ranges::none_of(std::span(&first, &later[i]), is_data);
    if (look.names > 1 && are_labels) return &later[i];
    refuse(later[i], "this is either a row or the header; set `skip_rows` to the lines above the names");
  }
  return nullptr;
}

/// The first record after any lines that are narrower or emptier than the table.
const SampleRecord& HeaderFinder::first_by_shape() const {
  const SampleRecord& first = sample_.records().front();
  const SampleRecord* header = find_table();
  if (header == nullptr || header == &first) return first;
  const std::span<const SampleRecord> above(&first, header);
  const Look look = look_of(*header);

  // Over rows of data, the nearest line that is as wide is their header, however few names it has.
  const bool may_name_years = header->follows_blank && header != &sample_.records().back() &&
                              !sample_.spans_table(above.back()) && look.is_data() &&
                              look.numbers.size() == look.values.size() && may_be_numbered_names(*header, look);
  if (look.is_data() && !may_name_years) {
    const bool are_notes = std::ranges::all_of(above, &SampleRecord::is_note);
    return !are_notes ? first : sample_.spans_table(above.back()) ? above.back() : *header;
  }
  if (look.is_names() || header->follows_blank) {
    check_is_title(above, *header);
    return *header;
  }

  // All is text, so only the shape of the lines above can tell.
  const auto is_short_note = [&](const SampleRecord& record) {
    return record.is_note && record.filled < sample_.width();
  };
  const bool is_one_cell_each = std::ranges::all_of(above, [](const SampleRecord& record) { return record.used == 1; });
  if (std::ranges::all_of(above, is_short_note) || (is_one_cell_each && sample_.width() > 2)) return *header;
  if (is_one_cell_each && sample_.width() > 1) {
    refuse(first, first.cells.size() == 1
                      ? "this is either a title or a header with one name; set `skip_rows`, or the "
                        "`delimiter` to one that the rows do not have"
                      : "this is either a title or a header with one name; set `skip_rows` to 1 or 0");
  }
  if (sample_.source().text.substr(first.begin).starts_with("# ")) {
    refuse(first, "this is either a note or the header; set `comment` to \"#\", or `skip_rows` to 0");
  }
  return first;
}

/// Lines with one cell, and notes, are never part of a table. Others may be, and then are not to be dropped on a guess.
void HeaderFinder::check_is_title(std::span<const SampleRecord> above, const SampleRecord& header) const {
  std::vector<const SampleRecord*> lines;
  for (const SampleRecord& record : above) {
    if (record.filled > 1 && !record.is_note) lines.push_back(&record);
  }
  if (lines.empty()) return;

  const SampleRecord& top = *lines.front();
  size_t shared_names = 0;
  for (size_t i = 0; i < std::min(top.used, header.used); ++i) {
    const std::string_view name = sample_.trimmed(top.cells[i]);
    shared_names += !name.empty() && name == sample_.trimmed(header.cells[i]);
  }
  if (lines.size() > kMostTitleLines || shared_names > 1 || have_column_of_values(lines)) {
    refuse(top,
           format("these lines may be rows, though line {} starts a table of {} fields; `skip_rows` passes over them",
                  reader_.line_of(header.begin), sample_.width()));
  }
  // Names of groups of columns stand right above the header, and leave gaps in it or between themselves.
  const SampleRecord& last = *lines.back();
  const bool has_gaps = last.filled < last.used || header.filled < header.used;
  if (&last == &above.back() && !header.follows_blank && sample_.spans_table(last) && has_gaps) {
    refuse(last, "this is either a title or the first row of the header; set `skip_rows` to the lines above the names");
  }
}

/// Whether two lines or more hold values of one type in some column, with at most a name above them.
bool HeaderFinder::have_column_of_values(std::span<const SampleRecord* const> lines) const {
  for (size_t i = 0; i < lines.front()->cells.size(); ++i) {
    const auto rows = lines.subspan(is_value(lines.front()->cells[i]) ? 0 : 1);
    CellProfile column(sample_.rules());
    const auto add = [&](const SampleRecord* row) {
      if (row->cells.size() != lines.front()->cells.size()) return false;
      column.add(sample_.source(), row->cells[i], sample_.rules());
      return !column.is_text() || column.has_typed_values();
    };
    if (rows.size() > 1 && std::ranges::all_of(rows, add) && column.has_typed_values()) return true;
  }
  return false;
}

bool HeaderFinder::is_header(const SampleRecord& first) const {
  if (&first == &sample_.records().back()) return is_header_of_no_rows(first);
  const Look look = look_of(first);
  if (look.values.empty() && look.names == 0 && look.nulls > 0) refuse(first, kNamesOrData);
  if (look.values.empty()) return true;
  const bool are_integers = look.numbers.size() == look.values.size();
  const bool may_be_names = are_integers && may_be_numbered_names(first, look);
  if (look.is_names()) {
    // A row of data may have a word in place of a number, and a header may have a number among its names.
    if (may_be_names || look.names > look.values.size() || (are_integers && look.names == look.values.size()))
      return true;
    refuse(first, kNamesOrData);
  }
  if (may_be_names) refuse(first, kNamesOrData);
  return false;
}

bool HeaderFinder::is_header_of_no_rows(const SampleRecord& only) const {
  size_t values = 0;
  size_t integers = 0;
  for (const Cell cell : only.cells) {
    values += is_value(cell);
    integers += parse_int64(sample_.trimmed(cell)).has_value();
  }
  if (values > 0 && values == integers) refuse(only, kNamesOrData);
  return values == 0;
}

/// Columns are often named for years, months or sizes, and programs number them 0, 1, 2.
bool HeaderFinder::may_be_numbered_names(const SampleRecord& first, const Look& look) const {
  const std::span<const int64_t> numbers = look.numbers;
  if (std::ranges::all_of(numbers, [](int64_t number) { return number >= 1800 && number <= 2200; })) return true;

  // The corner of a pivot table is empty.
  const std::span<const SampleRecord> rows(&first + 1, &sample_.records().back() + 1);
  const auto starts_empty = [&](const SampleRecord& row) { return row.cells.empty() || row.cells.front().size == 0; };
  if (starts_empty(first) && std::ranges::none_of(rows, starts_empty)) return true;

  const auto has_only_fractions = [&](size_t column) {
    return std::ranges::none_of(rows, [&](const SampleRecord& row) {
      return column < row.cells.size() && parse_int64(sample_.trimmed(row.cells[column]));
    });
  };
  if (numbers.size() > 1 && std::ranges::all_of(look.values, has_only_fractions)) return true;
  if (numbers.size() > 1 && numbers[0] == 0 && numbers[1] == 1 && (numbers.size() == 2 || has_even_steps(numbers))) {
    return true;
  }
  const std::vector<int64_t> next = look_of(rows.front()).numbers;
  return (has_even_steps(numbers) && !has_even_steps(next)) || (ascend_at_length(numbers) && !ascend_at_length(next));
}

}  // namespace tailrace
