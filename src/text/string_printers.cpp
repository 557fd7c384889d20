#include "codecs/base64.h"
#include "text/cube/values.h"
#include "text/printers.h"
#include "text/quoting.h"
#include "values/print.h"

namespace tailrace::text {
namespace {

template <class Strings>
uint64_t total_length(const Strings& strings, RowRange rows) {
  uint64_t bytes = 0;
  for (uint64_t row = rows.begin; row < rows.end; ++row) bytes += strings.length(row);
  return bytes;
}

class StringPrinter final : public Printer {
 public:
  using Printer::Printer;

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const Cells cells = visit_strings(column, [&](const auto& strings) {
      return style().time_member ? rewrite_times(strings, rows) : end_to_end(strings, column, rows);
    });
    const Cell all{cells.cells[0].data, cells.bytes};
    if (style().is_json()) return quoter_.to_json(cells.cells, all);
    return style().dialect == Dialect::kCsv ? quoter_.to_csv(cells.cells, all, style().guard_formulas) : cells;
  }

  /// The strings stay where they are, except at the end of their buffer, which has no spare bytes for a Cell.
  template <class Offset>
  Cells end_to_end(const OffsetStrings<Offset>& strings, const Column& column, RowRange rows) {
    const Offset* offsets = strings.offsets + rows.begin;
    const uint64_t count = rows.size();
    const uint64_t bytes = offsets[count] - offsets[0];
    const char* first = strings.data + offsets[0];
    if (column.data[0].size() - offsets[count] < kernels::kCellSlack) {
      copy_bytes(reuse(text_, bytes), first, bytes);
      first = text_.data();
    }
    Cell* cells = reuse(cells_, count);
    const Offset origin = offsets[0];
    for (uint64_t i = 0; i < count; ++i) {
      cells[i] = {first + (offsets[i] - origin), static_cast<size_t>(offsets[i + 1] - offsets[i])};
    }
    return {{cells, count}, bytes};
  }

  Cells end_to_end(const ViewStrings& strings, const Column& column, RowRange rows) {
    const std::span cells(reuse(cells_, rows.size()), rows.size());
    const ByteSpan inline_bytes = column.values.span();
    uint64_t bytes = 0;
    bool has_slack = true;
    for (uint64_t row = rows.begin; row < rows.end; ++row) {
      // Selected without a branch, since short and long strings mix.
      const StringView& view = strings.views[row];
      const bool is_long = view.length > StringView::kInlineBytes;
      const uint64_t offsets[] = {row * sizeof(view) + sizeof(view.length), view.offset};
      const ByteSpan sources[] = {inline_bytes,
                                  column.data.empty() ? ByteSpan() : column.data[view.buffer * is_long].span()};
      cells[row - rows.begin] = {text_of(sources[is_long]).data() + offsets[is_long], view.length};
      has_slack &= offsets[is_long] + view.length + kernels::kCellSlack <= sources[is_long].size();
      bytes += view.length;
    }
    if (has_slack) return gather({cells, bytes}, text_);
    return print_each(rows.size(), bytes, cells_, text_,
                      [&](char* out, uint64_t i) { return std::ranges::copy(strings[rows.begin + i], out).out; });
  }

  template <class Strings>
  Cells rewrite_times(const Strings& strings, RowRange rows) {
    const uint64_t bytes = total_length(strings, rows) + rows.size() * kMaxTemporalBytes;
    return print_each(rows.size(), bytes, cells_, text_,
                      [&](char* out, uint64_t i) { return print_cube_time_text(out, strings[rows.begin + i]); });
  }

  Vector<Cell> cells_;
  Vector<char> text_;
  Quoter quoter_;
};

/// Base64, except that a UUID has its usual spelling.
class BinaryPrinter final : public Printer {
 public:
  BinaryPrinter(const Field& field, const Style& style)
      : Printer(style),
        type_(field.type),
        is_uuid_(field.extension_name() == "arrow.uuid" && type_->fixed_size == 16) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    Cells cells = type_->kind == Kind::kFixedBinary ? print_fixed(column, rows) : print_variable(column, rows);
    if (style().is_json()) cells.brackets = kQuotes;
    return cells;
  }

  Cells print_variable(const Column& column, RowRange rows) {
    return visit_strings(column, [&](const auto& strings) {
      const uint64_t bytes = base64_size(total_length(strings, rows) + 2 * rows.size());
      return print_each(rows.size(), bytes, cells_, text_,
                        [&](char* out, uint64_t i) { return encode_base64(bytes_of(strings[rows.begin + i]), out); });
    });
  }

  Cells print_fixed(const Column& column, RowRange rows) {
    const uint64_t size = type_->fixed_size;
    const ByteSpan values = column.children[0].values.span();
    const uint64_t bytes = rows.size() * (is_uuid_ ? kUuidBytes : base64_size(size));
    return print_each(rows.size(), bytes, cells_, text_, [&](char* out, uint64_t i) {
      const ByteSpan value = values.subspan((rows.begin + i) * size, size);
      return is_uuid_ ? print_uuid(out, value.data()) : encode_base64(value, out);
    });
  }

  TypePtr type_;
  bool is_uuid_;
  Vector<Cell> cells_;
  Vector<char> text_;
};

class CsvFieldPrinter final : public Printer {
 public:
  CsvFieldPrinter(PrinterPtr bare, const Style& style) : Printer(style), bare_(std::move(bare)) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    return quoter_.to_csv(apply_brackets(bare_->print(column, rows), text_), style().guard_formulas);
  }

  PrinterPtr bare_;
  Vector<char> text_;
  Quoter quoter_;
};

}  // namespace

PrinterPtr string_printer(const Style& style) { return std::make_unique<StringPrinter>(style); }

PrinterPtr binary_printer(const Field& field, const Style& style) {
  return std::make_unique<BinaryPrinter>(field, style);
}

PrinterPtr csv_field_printer(PrinterPtr bare, const Style& style) {
  return std::make_unique<CsvFieldPrinter>(std::move(bare), style);
}

}  // namespace tailrace::text
