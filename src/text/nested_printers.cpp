// Structs, lists and maps, which are JSON in every dialect.
#include "text/printers.h"
#include "text/quoting.h"
#include "text/row_joiner.h"

namespace tailrace::text {
namespace {

Style style_inside(const Style& outer) { return {.quote_big_numbers = outer.quote_big_numbers}; }

class StructPrinter final : public Printer {
 public:
  /// `fixed` is the text around the fields, as a RowJoiner takes it.
  StructPrinter(const Type& type, std::span<const std::string> fixed, const Style& style)
      : Printer(style), joiner_(fixed) {
    for (const Field& field : type.fields) fields_.push_back(make_printer(field, style_inside(style)));
  }

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    for (size_t i = 0; i < fields_.size(); ++i) joiner_.set(i, fields_[i]->print(column.children[i], rows));
    Cell* cells = reuse(cells_, rows.size());
    text_.clear();
    joiner_.append_rows(rows.size(), text_, cells);
    return {{cells, rows.size()}, text_.size()};
  }

  std::vector<PrinterPtr> fields_;
  RowJoiner joiner_;
  Vector<Cell> cells_;
  Vector<char> text_;
};

/// Prints the elements of a whole block of rows, each after a comma. A row is then a stretch of that text.
class ListPrinter final : public Printer {
 public:
  ListPrinter(TypePtr type, PrinterPtr element, Brackets brackets, const Style& style)
      : Printer(style), type_(std::move(type)), element_(std::move(element)), brackets_(brackets) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const int64_t* offsets = column.offsets.as<int64_t>().data();
    const auto first_element = [&, fixed = type_->kind == Kind::kFixedList](uint64_t row) -> uint64_t {
      return fixed ? row * type_->fixed_size : offsets[row];
    };
    const uint64_t origin = first_element(rows.begin);
    elements_.print(*element_, column.children[0], {origin, first_element(rows.end)});

    Cell* cells = reuse(cells_, rows.size());
    for (uint64_t row = rows.begin; row < rows.end; ++row) {
      const Cell text = elements_.between(first_element(row) - origin, first_element(row + 1) - origin);
      const size_t comma = text.size != 0;
      cells[row - rows.begin] = {text.data + comma, text.size - comma};
    }
    return {{cells, rows.size()}, elements_.bytes(), brackets_};
  }

  TypePtr type_;
  PrinterPtr element_;
  Brackets brackets_;
  JoinedCells elements_{","};
  Vector<Cell> cells_;
};

}  // namespace

PrinterPtr nested_printer(const Field& field, const Style& style) {
  const Type& type = *field.type;
  if (type.kind == Kind::kStruct) return std::make_unique<StructPrinter>(type, text_of_object(type.fields), style);

  const Style inside = style_inside(style);
  const Type& element = *type.element().type;
  if (type.kind != Kind::kMap) {
    return std::make_unique<ListPrinter>(field.type, make_printer(type.element(), inside), Brackets{'[', ']'}, style);
  }
  // Only text can be the key of an object. Other maps are lists of their entries.
  if (element.fields[0].type->kind == Kind::kUtf8) {
    auto member = std::make_unique<StructPrinter>(element, std::vector<std::string>{"", ":", ""}, inside);
    return std::make_unique<ListPrinter>(field.type, std::move(member), Brackets{'{', '}'}, style);
  }
  auto entry =
      std::make_unique<StructPrinter>(element, std::vector<std::string>{"{\"key\":", ",\"value\":", "}"}, inside);
  return std::make_unique<ListPrinter>(field.type, std::move(entry), Brackets{'[', ']'}, style);
}

}  // namespace tailrace::text
