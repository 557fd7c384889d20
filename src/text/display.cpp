#include "text/display.h"

#include "text/printers.h"

namespace tailrace {

std::vector<std::optional<std::string>> display_values(const Array& array, const Selection& rows, const Field& field,
                                                       Spelling spelling) {
  const Field form = text::printed_form(field);
  const Column column = decode(array, rows, form);
  const text::Dialect dialect = spelling == Spelling::kJson ? text::Dialect::kJson : text::Dialect::kBare;
  const text::PrinterPtr printer = text::make_printer(form, {.dialect = dialect});
  std::vector<std::optional<std::string>> values(rows.size());
  Vector<char> bracketed;
  text::for_each_block({0, rows.size()}, [&](RowRange block) {
    const text::Cells printed = text::apply_brackets(printer->print(column, block), bracketed);
    for (uint64_t row = block.begin; row < block.end; ++row) {
      if (column.is_valid(row)) values[row] = printed.cells[row - block.begin].view();
    }
  });
  return values;
}

}  // namespace tailrace
