#include "text/quoting.h"

#include "base/error.h"
#include "kernels/utf8.h"

namespace tailrace::text {
namespace {

bool looks_like_formula(Cell cell) {
  if (cell.size == 0) return false;
  const char first = cell.data[0];
  return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' || first == '\r' ||
         first == '\n';
}

/// With the spare bytes that a Cell needs.
std::string padded_name(std::string_view text) {
  if (!kernels::is_utf8(text)) fail(ErrorCode::kInvalidArgument, "a name of {} bytes is not valid UTF-8", text.size());
  std::string padded(text.size() + kernels::kCellSlack, ' ');
  std::ranges::copy(text, padded.begin());
  return padded;
}

}  // namespace

std::string csv_field(std::string_view text, const Style& style) {
  const std::string padded = padded_name(text);
  Cell cell{padded.data(), text.size()};
  Quoter quoter;
  return std::string(quoter.to_csv({{&cell, 1}, cell.size}, style).cells[0].view());
}

std::string json_string(std::string_view text) {
  const std::string padded = padded_name(text);
  Cell cell{padded.data(), text.size()};
  std::string quoted(padded.size() + 2 + kernels::kEscapeGrowth * kernels::count_json_escapes(cell), ' ');
  kernels::quote_as_json({&cell, 1}, quoted.data());
  quoted.resize(cell.size);
  return quoted;
}

std::vector<std::string> text_of_object(std::span<const Field> fields) {
  std::vector<std::string> fixed;
  fixed.reserve(fields.size() + 1);
  for (const Field& field : fields) fixed.push_back((fixed.empty() ? '{' : ',') + json_string(field.name) + ':');
  fixed.emplace_back(fields.empty() ? "{}" : "}");
  return fixed;
}

Cells Quoter::to_json(std::span<Cell> cells, Cell all) {
  const uint64_t escapes = kernels::count_json_escapes(all);
  if (escapes == 0) return {cells, all.size, kQuotes};
  char* out = reuse(quoted_, all.size + 2 * cells.size() + kernels::kEscapeGrowth * escapes);
  return {cells, static_cast<uint64_t>(kernels::quote_as_json(cells, out) - out)};
}

Cells Quoter::to_csv(std::span<Cell> cells, Cell all, const Style& style) {
  if (kernels::count_csv_specials(all, style.delimiter) != 0) return to_csv({cells, all.size}, style);
  static constexpr ConstantText kEmptyField("\"\"");
  for (Cell& cell : cells) {
    const Cell choices[] = {cell, kEmptyField.cell()};  // Nulls are mostly empty, which would defeat a branch.
    cell = choices[cell.size == 0];
  }
  const Cells fields{cells, all.size + 2 * cells.size()};
  return style.guard_formulas ? guard(fields) : fields;
}

Cells Quoter::to_csv(Cells cells, const Style& style) {
  if (style.guard_formulas) cells = guard(cells);
  char* out = reuse(quoted_, 2 * (cells.bytes + cells.cells.size()));
  cells.bytes += kernels::quote_as_csv(cells.cells, style.delimiter, out) - out;
  return cells;
}

Cells Quoter::guard(Cells cells) {
  char* out = reuse(guarded_, cells.bytes + cells.cells.size());
  for (Cell& cell : cells.cells) {
    if (!looks_like_formula(cell)) continue;
    *out = '\'';
    std::copy_n(cell.data, cell.size, out + 1);
    cell = {out, cell.size + 1};
    out += cell.size;
  }
  return {cells.cells, cells.bytes + cells.cells.size()};
}

}  // namespace tailrace::text
