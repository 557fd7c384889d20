#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "import/cell_profile.h"
#include "import/csv_layout.h"
#include "import/import.h"

namespace tailrace {
namespace {

/// The rows of a table among a text's records: not blank, and with the right number of fields.
class CsvRows {
 public:
  CsvRows(const TextBlock& block, bool is_last, const CsvLayout& layout, const NullCells& nulls)
      : block_(block),
        layout_(layout),
        keeps_empty_cells_(nulls.lists_empty()),
        splitter_(block.text, layout.dialect, is_last) {}

  bool next() {
    while (splitter_.next()) {
      const std::span<const Cell> cells = splitter_.cells();
      // In a table of one column, a blank line is how a null is written.
      const bool may_be_blank = cells.size() == layout_.names.size() && (cells.size() == 1 || keeps_empty_cells_);
      if (!may_be_blank && splitter_.is_blank()) continue;
      if (cells.size() != layout_.names.size()) check_fields(cells);
      return true;
    }
    if (splitter_.problem() != nullptr) fail_corrupt("{}: {}", place(), splitter_.problem());
    return false;
  }

  const Cell& cell(size_t field) const {
    static constexpr Cell kMissing;
    return field < splitter_.cells().size() ? splitter_.cells()[field] : kMissing;
  }

  std::string place() const { return block_.place_of(splitter_.position()); }

  /// After the last row: how many bytes were whole records.
  size_t bytes() const { return splitter_.position(); }

 private:
  void check_fields(std::span<const Cell> cells) const {
    const size_t width = layout_.names.size();
    if (cells.size() < layout_.required_fields) {
      const bool is_cut = splitter_.end() == block_.text.size();
      fail_corrupt("{}: expected {} fields, found {}{}", place(), layout_.required_fields, cells.size(),
                   is_cut ? "; was the file cut short?" : "");
    }
    const auto is_empty = [](const Cell& cell) { return cell.text.empty(); };
    if (cells.size() > width && !std::ranges::all_of(cells.subspan(width), is_empty)) {
      fail_corrupt("{}: expected {} fields, found {}; are quotes missing, or is `delimiter` or `skip_rows` needed?",
                   place(), width, cells.size());
    }
  }

  const TextBlock& block_;
  const CsvLayout& layout_;
  bool keeps_empty_cells_;
  CsvSplitter splitter_;
};

struct CsvColumn {
  size_t field;  // Its place in a row.
  std::string name;
  ColumnReading reading;
};

struct CsvTable {
  CsvLayout layout;
  NullCells nulls;
  std::vector<CsvColumn> columns;

  std::vector<ArrayPtr> operator()(const TextBlock& block, std::span<const uint32_t> wanted) const {
    std::vector<ParsedColumn> parsed;
    parsed.reserve(wanted.size());
    for (const uint32_t index : wanted) {
      parsed.emplace_back(columns[index].reading.type, columns[index].reading.spelling, block.rows);
    }
    std::string scratch;
    for (CsvRows rows(block, true, layout, nulls); rows.next();) {
      for (size_t i = 0; i < wanted.size(); ++i) {
        const CsvColumn& column = columns[wanted[i]];
        const Cell& cell = rows.cell(column.field);
        if (append(cell, parsed[i], scratch)) continue;
        at_place([&] { return rows.place(); }, [&] { fail_unreadable(cell.text, column.name, *parsed[i].type()); });
      }
    }
    std::vector<ArrayPtr> arrays;
    for (ParsedColumn& column : parsed) {
      if (column.size() != block.rows) fail_text_changed();
      arrays.push_back(column.finish());
    }
    return arrays;
  }

  bool append(const Cell& cell, ParsedColumn& out, std::string& scratch) const {
    if (out.holds_text()) {
      if (!nulls.is_null_as_text(cell)) return out.append(cell.value(scratch));
    } else if (const std::string_view text = ascii::trim(cell.text); !nulls.is_null_as_value(text)) {
      return out.append(text);
    }
    out.append_nulls(1);
    return true;
  }
};

std::vector<CellProfile> profile_columns(TextSurvey& survey, const CsvTable& table, const CsvOptions& options) {
  std::vector<CellProfile> profiles(table.layout.names.size(), CellProfile(options));
  for (bool is_last = false; !is_last;) {
    is_last = survey.is_last();
    CsvRows rows(survey.window(), is_last, table.layout, table.nulls);
    uint64_t count = 0;
    for (; rows.next(); ++count) {
      for (size_t field = 0; field < profiles.size(); ++field) {
        CellProfile& profile = profiles[field];
        if (!profile.is_text() && profile.add(rows.cell(field), table.nulls)) profile.note_doubt(rows.place());
      }
    }
    survey.pass(rows.bytes(), count);
  }
  return profiles;
}

/// What the columns prove, where they do not contradict each other.
Conventions find_conventions(std::span<const CellProfile> profiles, const CsvOptions& options) {
  std::set<char> marks;
  std::set<DateOrder> orders;
  for (const CellProfile& profile : profiles) {
    const Conventions proved = profile.evidence();
    if (proved.decimal_mark) marks.insert(*proved.decimal_mark);
    if (proved.date_order) orders.insert(*proved.date_order);
  }
  if (options.delimiter == ',' && marks.contains('.')) marks.erase(',');
  Conventions file{.decimal_mark = options.decimal};
  if (marks.size() == 1) file.decimal_mark = *marks.begin();
  if (orders.size() == 1) file.date_order = *orders.begin();
  return file;
}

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

InputPtr read_csv(const FileBytes& bytes, CsvOptions options, const std::stop_token& stop) {
  TextSurvey survey(bytes, options.encoding, "name its `encoding`, such as windows-1252 or utf-16", stop);
  CsvTable table{.layout = read_csv_layout(survey, options), .nulls = NullCells(options)};
  options.delimiter = table.layout.dialect.delimiter;
  const std::vector<CellProfile> profiles = profile_columns(survey, table, options);
  const Conventions conventions = find_conventions(profiles, options);

  const std::vector<std::string>& header = table.layout.names;
  const bool has_header = std::ranges::any_of(header, [](const std::string& name) { return !name.empty(); });
  const std::vector<std::string> names = unique_names(header);
  std::vector<Field> fields;
  for (size_t i = 0; i < names.size(); ++i) {
    const ColumnReading reading = profiles[i].decide(names[i], given_type(options.types, names[i]), conventions);
    // Spreadsheets save the empty columns around a table too.
    if (has_header && header[i].empty() && reading.type->kind == Kind::kNull) continue;
    fields.push_back({names[i], reading.type});
    table.columns.push_back({i, names[i], reading});
  }
  return survey.finish(make_schema(std::move(fields)), std::move(table));
}

}  // namespace

InputPtr open_csv(const FileBytes& bytes, const CsvOptions& options, const std::stop_token& stop) {
  if (options.delimiter == '"' || options.delimiter == '\n' || options.delimiter == '\r') {
    fail(ErrorCode::kInvalidArgument, "a quote or a line end cannot be the delimiter");
  }
  check_date_format(options.date_format);
  return at_place([&] { return bytes.name(); }, [&] { return read_csv(bytes, options, stop); });
}

}  // namespace tailrace
