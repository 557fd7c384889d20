#include "text/row_printer.h"

#include "text/formulas.h"
#include "text/printers.h"

namespace tailrace::text {
namespace {

/// A dictionary is printed once it has been met for this fraction of its size in rows, so that a few rows of a large
/// one cost no more than decoding them.
constexpr uint64_t kEntriesPerRowSeen = 4;

void refuse_formulas(const Cells& fields, uint64_t first_row) {
  if (const auto found = find_formula(fields.cells))
    fail_formula(format("row {}", first_row + *found), fields.cells[*found].view());
}

}  // namespace

void RowLayout::add_value(const Field& schema, size_t column, const Style& style) {
  values.push_back({column, printed_form(schema.type->fields[column]), style});
  fixed.emplace_back();
}

ArrayPrinter::ArrayPrinter(const Field& field, const Style& style)
    : field_(field), null_(null_cell(style)), printer_(make_printer(field, style)) {}

void ArrayPrinter::load(const Array& array, const Selection& rows) {
  coded_ = array.coded(rows, field_);
  if (coded_ && use_dictionary(*coded_->dictionary, rows.size())) return;
  coded_.reset();
  column_ = decode(array, rows, field_);
}

void ArrayPrinter::unload() {
  coded_.reset();
  column_ = {};
}

bool ArrayPrinter::use_dictionary(const Dictionary& dictionary, uint64_t rows) {
  if (!dictionary_) dictionary_ = std::make_unique<PrintedDictionary>();
  PrintedDictionary& printed = *dictionary_;
  if (std::exchange(printed.id, dictionary.id) != dictionary.id) {
    printed.rows_seen = 0;
    printed.entries.clear();
  }
  if (!printed.entries.empty()) return true;
  printed.rows_seen += rows;
  const uint64_t size = dictionary.values.size;
  if (size > kEntriesPerRowSeen * printed.rows_seen) return false;

  printed.text.print(*printer_, dictionary.values, {0, size});
  Cell* entries = printed.entries.extend(size);
  for (uint64_t i = 0; i < size; ++i) entries[i] = printed.text.between(i, i + 1);
  return true;
}

Cells ArrayPrinter::print(RowRange block) { return coded_ ? look_up(block) : printer_->print(column_, block); }

Cells ArrayPrinter::look_up(RowRange block) {
  const uint64_t count = block.size();
  const uint32_t* codes = &coded_->codes[block.begin];
  const Cell* entries = dictionary_->entries.data();
  Cell* cells = reuse(cells_, count);
  uint64_t bytes = count * null_.size;
  for (uint64_t i = 0; i < count; ++i) {
    cells[i] = entries[codes[i]];
    bytes += entries[codes[i]].size;
  }
  if (const BitView valid = coded_->validity.view()) {
    valid.slice(block.begin, count).for_each(false, [&](uint64_t i) { cells[i] = null_; });
  }
  return {{cells, count}, bytes};
}

RowPrinter::RowPrinter(const RowLayout& layout) : layout_(layout), weaver_(layout.fixed) {
  values_.reserve(layout.values.size());
  for (const RowLayout::Value& value : layout.values) {
    at_column(value.field.name, [&] { values_.emplace_back(value.field, value.style); });
  }
}

void RowPrinter::append(const Batch& batch, RowRange rows, uint64_t first_row, Vector<char>& out) {
  for (size_t i = 0; i < values_.size(); ++i) {
    at_column(layout_.values[i].field.name, [&] { values_[i].load(*batch.columns[layout_.values[i].column], rows); });
  }
  for_each_block({0, rows.size()}, [&](RowRange block) {
    for (size_t i = 0; i < values_.size(); ++i) {
      at_column(layout_.values[i].field.name, [&] {
        const Cells cells = values_[i].print(block);
        if (layout_.values[i].style.refuse_formulas) refuse_formulas(cells, first_row + block.begin);
        weaver_.set(i, cells);
      });
    }
    weaver_.append_rows(block.size(), out);
  });
  for (ArrayPrinter& value : values_) value.unload();
}

}  // namespace tailrace::text
