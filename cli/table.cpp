#include "cli/table.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "api/display.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

constexpr std::string_view kGap = "  ";
/// To make room for more columns, text is cut to this width but no further.
constexpr size_t kNarrowestCut = 16;
/// The first page settles the widths.
constexpr uint64_t kPageRows = 1000;

struct TableColumn {
  ColumnLabel label;
  /// Those of the current page.
  std::vector<std::string> cells = {};
  size_t width = 0;

  Align align() const { return label.is_number ? Align::kRight : Align::kLeft; }

  size_t full_width() const {
    size_t widest = std::max<size_t>(1, display_width(printable(label.name)));
    for (const std::string& cell : cells) widest = std::max(widest, display_width(cell));
    return widest;
  }

  /// A number or a time that is cut says something else, so only text and nested values give way.
  size_t least_width() const { return label.can_be_cut ? std::min(full_width(), kNarrowestCut) : full_width(); }
};

class TablePrinter {
 public:
  TablePrinter(const std::vector<ColumnLabel>& labels, size_t width) : width_(width) {
    const size_t most_columns = (width + kGap.size()) / (1 + kGap.size());
    for (const ColumnLabel& label : labels) {
      if (columns_.size() < most_columns) columns_.push_back({label});
    }
  }

  size_t columns() const { return columns_.size(); }

  uint64_t room_on_page() const { return kPageRows - page_rows_; }

  /// Adds the current rows of `texts`, for which the page has room.
  void add(const RowTexts& texts, uint64_t rows) {
    for (size_t i = 0; i < columns_.size(); ++i) add_cells(columns_[i], texts.values(i));
    page_rows_ += rows;
    if (page_rows_ == kPageRows) flush();
  }

  void flush() {
    std::string text;
    if (!std::exchange(started_, true)) {
      choose_widths();
      text += line([](const TableColumn& column) { return printable(column.label.name); });
      text += line([](const TableColumn& column) { return rule(column.width); });
    }
    for (uint64_t row = 0; row < page_rows_; ++row) {
      text += line([&](const TableColumn& column) { return column.cells[row]; });
    }
    print(text);
    for (TableColumn& column : columns_) column.cells.clear();
    page_rows_ = 0;
  }

 private:
  static std::string rule(size_t width) {
    std::string text;
    for (size_t i = 0; i < width; ++i) text += "─";
    return text;
  }

  void add_cells(TableColumn& column, const std::vector<std::optional<std::string>>& values) const {
    // No line shows more of a value than this, however long it is.
    const size_t most_bytes = 8 * width_;
    for (const std::optional<std::string>& value : values) {
      column.cells.push_back(value ? printable(std::string_view(*value).substr(0, most_bytes)) : "null");
    }
  }

  /// Keeps as many columns as fit when they are cut, and then shares the room that is left among those that were.
  void choose_widths() {
    size_t room = width_ + kGap.size();
    size_t kept = 0;
    for (; kept < columns_.size(); ++kept) {
      const size_t least = std::min(columns_[kept].least_width(), width_);
      if (least + kGap.size() > room) break;
      columns_[kept].width = least;
      room -= least + kGap.size();
    }
    columns_.erase(columns_.begin() + static_cast<ptrdiff_t>(kept), columns_.end());

    std::vector<size_t> missing;
    missing.reserve(kept);
    for (const TableColumn& column : columns_) missing.push_back(column.full_width() - column.width);
    room = std::min(room, std::reduce(missing.begin(), missing.end()));
    for (size_t i = 0; room > 0; i = (i + 1) % kept) {
      if (missing[i] == 0) continue;
      --missing[i];
      ++columns_[i].width;
      --room;
    }
  }

  template <class Cell>
  std::string line(const Cell& cell_of) const {
    std::string text;
    for (const TableColumn& column : columns_) {
      if (&column != &columns_.front()) text += kGap;
      text += fitted(cell_of(column), column.width, column.align());
    }
    text.erase(text.find_last_not_of(' ') + 1);
    return text + '\n';
  }

  size_t width_;
  std::vector<TableColumn> columns_;
  uint64_t page_rows_ = 0;
  bool started_ = false;
};

}  // namespace

TableExtent print_table(const Scan& scan, uint64_t max_rows, size_t width) {
  RowTexts texts(scan);
  TablePrinter printer(column_labels(scan), width);
  TableExtent extent;
  while (extent.rows < max_rows) {
    const uint64_t rows = texts.advance(std::min(max_rows - extent.rows, printer.room_on_page()));
    if (rows == 0) break;
    printer.add(texts, rows);
    extent.rows += rows;
  }
  extent.has_more_rows = extent.rows == max_rows && texts.advance(1) != 0;
  printer.flush();
  extent.columns = printer.columns();
  return extent;
}

TableExtent print_vertically(const Scan& scan, uint64_t max_rows) {
  std::vector<std::string> names;
  for (const ColumnLabel& label : column_labels(scan)) names.push_back(printable(label.name));
  const size_t name_width = common_width(names);
  for (std::string& name : names) name = padded(name, name_width).append(kGap);

  RowTexts texts(scan);
  TableExtent extent{.columns = names.size()};
  while (extent.rows < max_rows) {
    const uint64_t rows = texts.advance(std::min(max_rows - extent.rows, kPageRows));
    if (rows == 0) break;
    std::vector<std::string> records(rows);
    for (size_t column = 0; column < names.size(); ++column) {
      const std::vector<std::optional<std::string>> values = texts.values(column);
      for (uint64_t row = 0; row < rows; ++row) {
        records[row] += names[column] + (values[row] ? printable(*values[row]) : "null") + '\n';
      }
    }
    std::string page;
    for (const std::string& record : records) page.append(extent.rows++ == 0 ? "" : "\n").append(record);
    print(page);
  }
  extent.has_more_rows = extent.rows == max_rows && texts.advance(1) != 0;
  return extent;
}

}  // namespace tailrace::cli
