// Text and binary values, and the quoting of any cell as a CSV field.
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
    if (column.layout == BytesLayout::kViews && style().dialect == Dialect::kCsv) {
      // Testing each cell where it lies takes less time than gathering them for one test of all.
      return quoter_.to_csv(viewed_cells(column, rows), style());
    }
    const Cells cells = visit_strings(column, [&](const auto& strings) {
      return style().time_member ? rewrite_times(strings, rows) : end_to_end(strings, column, rows);
    });
    const Cell all{cells.cells[0].data, cells.bytes};
    if (style().is_json()) return quoter_.to_json(cells.cells, all);
    return style().dialect == Dialect::kCsv ? quoter_.to_csv(cells.cells, all, style()) : cells;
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

  Cells end_to_end(const ViewStrings&, const Column& column, RowRange rows) {
    return gather(viewed_cells(column, rows), text_);
  }

  /// Here too, only the strings that lack spare bytes after them are copied.
  Cells viewed_cells(const Column& column, RowRange rows) {
    const std::span cells(reuse(cells_, rows.size()), rows.size());
    const StringView* views = column.values.as<StringView>().data() + rows.begin;
    const Buffer* const buffers[] = {&column.values, column.data.data()};
    Cell* cramped[kBlockCells];
    size_t cramped_count = 0;
    uint64_t bytes = 0;
    for (uint64_t i = 0; i < cells.size(); ++i) {
      // Selected without a branch, since short and long strings mix.
      const StringView view = views[i];
      const bool is_long = view.length > StringView::kInlineBytes;
      const uint64_t offsets[] = {(rows.begin + i) * sizeof(view) + sizeof(view.length), view.offset};
      const std::string_view source = text_of(buffers[is_long][view.buffer * is_long].span());
      cells[i] = {source.data() + offsets[is_long], view.length};
      if (offsets[is_long] + view.length + kernels::kCellSlack > source.size()) cramped[cramped_count++] = &cells[i];
      bytes += view.length;
    }
    copy_cramped({cramped, cramped_count});
    return {cells, bytes};
  }

  void copy_cramped(std::span<Cell* const> cells) {
    uint64_t bytes = 0;
    for (const Cell* cell : cells) bytes += cell->size;
    char* out = reuse(cramped_text_, bytes);
    for (Cell* cell : cells) {
      copy_bytes(out, cell->data, cell->size);
      cell->data = std::exchange(out, out + cell->size);
    }
  }

  template <class Strings>
  Cells rewrite_times(const Strings& strings, RowRange rows) {
    const uint64_t bytes = total_length(strings, rows) + rows.size() * kMaxTemporalBytes;
    return print_each(rows.size(), bytes, cells_, text_,
                      [&](char* out, uint64_t i) { return print_cube_time_text(out, strings[rows.begin + i]); });
  }

  Vector<Cell> cells_;
  Vector<char> text_;
  Vector<char> cramped_text_;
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
    return quoter_.to_csv(apply_brackets(bare_->print(column, rows), text_), style());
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
