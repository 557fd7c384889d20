#include "text/row_printer.h"

#include <tuple>

#include "text/formulas.h"
#include "text/printers.h"

namespace tailrace::text {
namespace {

/// A dictionary is printed once it has been met for this fraction of its size in rows, so that a few rows of a large
/// one cost no more than decoding them.
constexpr uint64_t kEntriesPerRowSeen = 4;

/// A block of one column's cells takes about 5 KiB, so those of a group fit the L2 cache.
constexpr size_t kGroupValues = 64;

/// Whether one Printer can serve both. Nested types are not worth comparing.
bool print_alike(const RowLayout::Value& a, const RowLayout::Value& b) {
  const auto parts = [](const RowLayout::Value& value) {
    const auto& [dialect, quote_big_numbers, delimiter, guard_formulas, refuse_formulas, time_member] = value.style;
    return std::tie(value.field.form, value.field.metadata, dialect, quote_big_numbers, delimiter, guard_formulas,
                    refuse_formulas, time_member);
  };
  return a.field.type->fields.empty() && same_type(*a.field.type, *b.field.type) && parts(a) == parts(b);
}

void refuse_formulas(const Cells& fields, uint64_t first_row) {
  if (const auto found = find_formula(fields.cells))
    fail_formula(format("row {}", first_row + *found), fields.cells[*found].view());
}

}  // namespace

void RowLayout::add_value(const Field& schema, size_t column, const Style& style) {
  values.push_back({column, printed_form(schema.type->fields[column]), style});
  fixed.emplace_back();
}

ArrayPrinter::ArrayPrinter(const Field& field, const Style& style, std::shared_ptr<Printer> printer)
    : field_(field), null_(null_cell(style)), printer_(std::move(printer)) {}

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

RowPrinter::RowPrinter(const RowLayout& layout) : layout_(layout) {
  const size_t count = layout.values.size();
  values_.reserve(count);
  for (const RowLayout::Value& value : layout.values) {
    printers_.push_back(at_column(value.field.name, [&] { return printer_for(values_.size()); }));
    values_.emplace_back(value.field, value.style, printers_.back());
  }
  for (size_t begin = 0; begin < count || groups_.empty(); begin += kGroupValues) {
    const size_t end = std::min(begin + kGroupValues, count);
    std::vector<std::string> fixed(layout.fixed.begin() + begin, layout.fixed.begin() + end + 1);
    if (end < count) fixed.back().clear();  // It starts the next group.
    groups_.push_back({begin, end, RowJoiner(fixed)});
  }
}

/// Takes over the printer, and so the buffers, of the same place in a recent group, if that has one that suits.
std::shared_ptr<Printer> RowPrinter::printer_for(size_t position) const {
  constexpr size_t kGroupsLookedAt = 8;
  const RowLayout::Value& value = layout_.values[position];
  for (size_t back = 1; back <= std::min(kGroupsLookedAt, position / kGroupValues); ++back) {
    const size_t earlier = position - back * kGroupValues;
    if (print_alike(layout_.values[earlier], value)) return printers_[earlier];
  }
  return make_printer(value.field, value.style);
}

void RowPrinter::append(const Batch& batch, RowRange rows, uint64_t first_row, Vector<char>& out) {
  if (groups_.size() == 1) return append_group(groups_[0], batch, rows, first_row, out, nullptr);

  const uint64_t part_count = groups_.size() * rows.size();
  uint64_t* starts = reuse(part_starts_, part_count + 1);
  starts[0] = 0;
  reuse(parts_, out.capacity() - out.size());
  for (size_t i = 0; i < groups_.size(); ++i) {
    append_group(groups_[i], batch, rows, first_row, parts_, starts + 1 + i * rows.size());
  }
  out.room_for(parts_.size());
  for (uint64_t row = 0; row < rows.size(); ++row) {
    for (uint64_t part = row; part < part_count; part += rows.size()) {
      out.append({parts_.data() + starts[part], starts[part + 1] - starts[part]});
    }
  }
}

void RowPrinter::append_group(Group& group, const Batch& batch, RowRange rows, uint64_t first_row, Vector<char>& out,
                              uint64_t* ends) {
  for (size_t i = group.begin; i < group.end; ++i) {
    at_column(layout_.values[i].field.name, [&] { values_[i].load(*batch.columns[layout_.values[i].column], rows); });
  }
  for_each_block({0, rows.size()}, [&](RowRange block) {
    for (size_t i = group.begin; i < group.end; ++i) {
      at_column(layout_.values[i].field.name, [&] {
        const Cells cells = values_[i].print(block);
        if (layout_.values[i].style.refuse_formulas) refuse_formulas(cells, first_row + block.begin);
        group.joiner.set(i - group.begin, cells);
      });
    }
    Cell joined[kBlockCells];
    group.joiner.append_rows(block.size(), out, ends ? joined : nullptr);
    for (uint64_t i = 0; ends && i < block.size(); ++i) *ends++ = joined[i].data + joined[i].size - out.data();
  });
  for (size_t i = group.begin; i < group.end; ++i) values_[i].unload();
}

}  // namespace tailrace::text
