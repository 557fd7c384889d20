#include "cli/inspection_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

constexpr size_t kWidestValue = 24;
constexpr size_t kBarWidth = 12;
constexpr size_t kSplitsShown = 6;
/// Half from either end. --json has them all.
constexpr size_t kPartsShown = 10;
/// Chunks are much alike, and --json has them all.
constexpr size_t kChunksShown = 2;

/// Gathers lines, each cut to a width.
class Page {
 public:
  explicit Page(size_t width) : width_(width) {}

  void add(std::string_view line) {
    text_ += clipped(line.substr(0, line.find_last_not_of(' ') + 1), width_);
    text_ += '\n';
  }

  /// Lines of cells, each under the one before. `aligns` has an entry for each cell of a line.
  void add_aligned(const std::vector<std::vector<std::string>>& lines, const std::vector<Align>& aligns) {
    std::vector<size_t> widths;
    for (size_t i = 0; i < aligns.size(); ++i) {
      std::vector<std::string> cells;
      cells.reserve(lines.size());
      for (const std::vector<std::string>& line : lines) cells.push_back(line[i]);
      widths.push_back(common_width(cells));
    }
    for (const std::vector<std::string>& line : lines) {
      std::string text;
      for (size_t i = 0; i < aligns.size(); ++i) text += padded(line[i], widths[i], aligns[i]) + "  ";
      add(text);
    }
  }

  const std::string& text() const { return text_; }

 private:
  size_t width_;
  std::string text_;
};

/// Without the prefixes of the format's own ids, which nearly all have.
std::string short_ids(std::string_view ids) {
  std::string text = printable(ids);
  for (const std::string_view prefix : {"vortex.", "fastlanes."}) {
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) text.erase(at, prefix.size());
  }
  return text;
}

std::string heading(std::string_view name, const Inspection& inspection) {
  std::string text = printable(name) + ": ";
  if (!inspection.format.empty()) text += inspection.format + ", ";
  if (!inspection.files.empty()) text += counted(inspection.files.size(), "file") + ", ";
  if (inspection.rows) text += counted(*inspection.rows, "row") + ", ";
  text += counted(inspection.columns.size(), "column");
  if (inspection.bytes) text += ", " + readable_bytes(*inspection.bytes);
  return text;
}

std::string type_text(std::string_view type, bool nullable) { return printable(type) + (nullable ? "" : " not null"); }

std::string storage_text(const StorageInspection& storage, uint64_t largest, uint64_t total) {
  const auto share_of = [&](uint64_t whole) {
    return static_cast<double>(storage.bytes) / static_cast<double>(std::max<uint64_t>(whole, 1));
  };
  std::string encodings;
  for (const std::string& id : storage.encodings) encodings += (encodings.empty() ? "" : ", ") + short_ids(id);
  std::string codecs;
  for (const std::string& codec : storage.codecs) codecs += codec + (&codec == &storage.codecs.back() ? ": " : ", ");
  return fmt::format("{:>10}  {:3.0f}% {}  {}{}", readable_bytes(storage.bytes), 100 * share_of(total),
                     bar(share_of(largest), kBarWidth), codecs, encodings);
}

void add_columns(const Inspection& inspection, Page& page) {
  uint64_t largest = 0;
  uint64_t total = 0;
  for (const ColumnInspection& column : inspection.columns) {
    const uint64_t bytes = column.storage ? column.storage->bytes : 0;
    largest = std::max(largest, bytes);
    total += bytes;
  }
  const std::string storage_heading = fmt::format("{:>10}  {:{}}  encodings", "bytes", "share", kBarWidth + 5);
  const bool has_storage = inspection.layout || !inspection.row_groups.empty();
  std::vector<std::vector<std::string>> lines = {{"column", "type", has_storage ? storage_heading : ""}};
  for (const ColumnInspection& column : inspection.columns) {
    lines.push_back({printable(column.name), type_text(column.type, column.nullable),
                     column.storage ? storage_text(*column.storage, largest, total) : ""});
  }
  page.add_aligned(lines, {Align::kLeft, Align::kLeft, Align::kLeft});
}

/// `branch` leads to this node's line, and `indent` to those of its children.
void add_layout(const LayoutInspection& node, const std::string& branch, const std::string& indent, Page& page) {
  page.add(fmt::format("{}{}{}{}, {}, {}  {}", branch, printable(node.name), node.name.empty() ? "" : ": ",
                       short_ids(node.layout), counted(node.rows, "row"), readable_bytes(node.bytes),
                       node.problem.empty() ? short_ids(node.encoding) : printable(node.problem)));

  const size_t count = node.children.size();
  const size_t shown = node.layout == "vortex.chunked" && count > kChunksShown + 1 ? kChunksShown : count;
  for (size_t i = 0; i < shown; ++i) {
    const bool last = i + 1 == count;
    add_layout(node.children[i], indent + (last ? "└ " : "├ "), indent + (last ? "  " : "│ "), page);
  }
  if (shown < count) page.add(fmt::format("{}└ and {} more", indent, with_commas(count - shown)));
}

std::string splits_text(const std::vector<Split>& splits) {
  std::string text = counted(splits.size(), "split") + ": rows ";
  for (size_t i = 0; i < std::min(splits.size(), kSplitsShown); ++i) {
    text += fmt::format("{}{}:{}", i == 0 ? "" : ", ", splits[i].begin, splits[i].end);
  }
  return splits.size() > kSplitsShown ? text + ", …" : text;
}

std::string row_groups_text(const std::vector<RowGroupInspection>& groups) {
  const auto [fewest, most] = std::ranges::minmax(groups, {}, &RowGroupInspection::rows);
  const auto [smallest, largest] = std::ranges::minmax(groups, {}, &RowGroupInspection::bytes);
  const auto from = [](bool differ, const std::string& least) { return differ ? least + " to " : ""; };
  return fmt::format("{} of {}{} and {}{}", counted(groups.size(), "row group"),
                     from(fewest.rows != most.rows, with_commas(fewest.rows)), counted(most.rows, "row"),
                     from(smallest.bytes != largest.bytes, readable_bytes(smallest.bytes)),
                     readable_bytes(largest.bytes));
}

/// A line of the list of a table's partitions or files.
struct PartLine {
  std::string name;
  std::string kind;
  std::optional<uint64_t> rows;
  uint64_t bytes;
};

std::vector<PartLine> part_lines(const Inspection& inspection) {
  std::vector<PartLine> lines;
  for (const PartitionInspection& partition : inspection.partitions) {
    const std::string name = partition.folder.empty() ? "(no keys)" : printable(partition.folder);
    lines.push_back({name, counted(partition.files, "file"), partition.rows, partition.bytes});
  }
  if (!lines.empty()) return lines;
  for (const FileInspection& file : inspection.files)
    lines.push_back({printable(file.path), file.format, file.rows, file.bytes});
  return lines;
}

void add_parts(const Inspection& inspection, Page& page) {
  std::vector<PartLine> lines = part_lines(inspection);
  page.add(counted(lines.size(), inspection.partitions.empty() ? "file" : "partition") + ":");
  const size_t left_out = lines.size() - std::min(lines.size(), kPartsShown);
  if (left_out != 0) lines.erase(lines.begin() + kPartsShown / 2, lines.end() - kPartsShown / 2);
  size_t name_width = 0;
  for (const PartLine& line : lines) name_width = std::max(name_width, display_width(line.name));
  for (size_t i = 0; i < lines.size(); ++i) {
    if (left_out != 0 && i == kPartsShown / 2) page.add(fmt::format("… {} more", with_commas(left_out)));
    const PartLine& line = lines[i];
    page.add(fmt::format("{}  {:>10}  {:>10}  {:>16}", fitted(line.name, name_width), line.kind,
                         readable_bytes(line.bytes), line.rows ? counted(*line.rows, "row") : ""));
  }
}

}  // namespace

std::string inspection_text(std::string_view name, const Inspection& inspection, size_t width) {
  Page page(width);
  page.add(heading(name, inspection));
  if (inspection.layout) {
    page.add("");
    add_layout(*inspection.layout, "", "", page);
  }
  if (!inspection.row_groups.empty()) {
    page.add("");
    page.add(row_groups_text(inspection.row_groups));
  }
  if (!inspection.splits.empty()) {
    page.add("");
    page.add(splits_text(inspection.splits));
  }
  if (!inspection.files.empty()) {
    page.add("");
    add_parts(inspection, page);
  }
  // The columns come last, so that they are what stays on the screen.
  page.add("");
  add_columns(inspection, page);
  return page.text();
}

std::string schema_text(const std::vector<ColumnLabel>& columns) {
  std::vector<std::vector<std::string>> lines;
  lines.reserve(columns.size());
  for (const ColumnLabel& column : columns)
    lines.push_back({printable(column.name), type_text(column.type, column.nullable)});
  Page page(SIZE_MAX);
  page.add_aligned(lines, {Align::kLeft, Align::kLeft});
  return page.text();
}

std::string stats_text(const TableStats& stats, LongText long_text) {
  const auto value_text = [&](const ColumnLabel& label, const std::optional<ExtremeValue>& value) {
    if (!value) return std::string();
    // An empty string must not look like no value at all.
    const std::string text = value->text.empty() ? "\"\"" : printable(value->text);
    return label.can_be_cut && long_text == LongText::kCut ? clipped(text, kWidestValue) : text;
  };
  std::vector<std::vector<std::string>> lines = {{"column", "type", "nulls", "min", "max"}};
  for (const auto& [label, min, max, null_count] : stats.columns) {
    lines.push_back({printable(label.name), printable(label.type), with_commas(null_count), value_text(label, min),
                     value_text(label, max)});
  }
  Page page(SIZE_MAX);  // A number that is cut says something else, so a long line wraps instead.
  page.add_aligned(lines, {Align::kLeft, Align::kLeft, Align::kRight, Align::kLeft, Align::kLeft});
  page.add(counted(stats.rows, "row"));
  return page.text();
}

}  // namespace tailrace::cli
