#include "text/printers.h"

#include "base/error.h"

namespace tailrace::text {
namespace {

class NullPrinter final : public Printer {
 public:
  using Printer::Printer;

 private:
  Cells print_values(const Column&, RowRange rows) override {
    const std::span cells(reuse(cells_, rows.size()), rows.size());
    std::ranges::fill(cells, null_cell(style()));
    return {cells, rows.size() * cells[0].size};
  }

  Vector<Cell> cells_;
};

constexpr ConstantText kBooleanWords[] = {ConstantText("false"), ConstantText("true")};

class BoolPrinter final : public Printer {
 public:
  using Printer::Printer;

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const std::span cells(reuse(cells_, rows.size()), rows.size());
    const BitView bits = column.bits().slice(rows.begin, rows.size());
    for (uint64_t i = 0; i < rows.size(); ++i) cells[i] = kBooleanWords[bits[i]].cell();
    return {cells, rows.size() * kBooleanWords[0].cell().size};
  }

  Vector<Cell> cells_;
};

/// Arrow's extension of booleans in bytes, where any but 0 is true.
class Bool8Printer final : public Printer {
 public:
  using Printer::Printer;

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const std::span cells(reuse(cells_, rows.size()), rows.size());
    const std::span<const uint8_t> bytes = column.values.as<uint8_t>().subspan(rows.begin, rows.size());
    for (uint64_t i = 0; i < rows.size(); ++i) cells[i] = kBooleanWords[bytes[i] != 0 ? 1 : 0].cell();
    return {cells, rows.size() * kBooleanWords[0].cell().size};
  }

  Vector<Cell> cells_;
};

bool is_bool8(const Field& field) {
  return field.type->number == NumberType::kI8 && field.extension_name() == "arrow.bool8";
}

}  // namespace

Field printed_form(const Field& field) {
  return transform_fields(working_form(field), [](Field& part) { part.form.check_precision = false; });
}

PrinterPtr make_printer(const Field& field, const Style& style) {
  const auto quoted_for_csv = [&](PrinterPtr bare) {
    return style.dialect == Dialect::kCsv ? csv_field_printer(std::move(bare), style) : std::move(bare);
  };
  switch (field.type->kind) {
    case Kind::kNull: return std::make_unique<NullPrinter>(style);
    case Kind::kBool: return std::make_unique<BoolPrinter>(style);
    case Kind::kNumber: return is_bool8(field) ? std::make_unique<Bool8Printer>(style) : number_printer(field, style);
    case Kind::kDecimal: return number_printer(field, style);
    case Kind::kDate:
    case Kind::kTime:
    case Kind::kTimestamp:
    case Kind::kDuration:
    case Kind::kInterval:
      // These never need quotes, but one that starts with a sign looks like a formula.
      return style.guard_formulas ? quoted_for_csv(temporal_printer(field, style)) : temporal_printer(field, style);
    case Kind::kUtf8: return string_printer(style);
    case Kind::kBinary:
    case Kind::kFixedBinary: return quoted_for_csv(binary_printer(field, style));
    case Kind::kList:
    case Kind::kFixedList:
    case Kind::kMap:
    case Kind::kStruct: return quoted_for_csv(nested_printer(field, style));
    case Kind::kVariant: return quoted_for_csv(variant_printer(style));
    case Kind::kUnsupported: break;
  }
  fail(ErrorCode::kUnsupported, "{} cannot be written as text", field.type->to_string());
}

}  // namespace tailrace::text
