// A block of numbers goes through a kernel that prints a vector of them at a time. What none can hold is printed one by
// one.
#include <cmath>

#include "kernels/fixed_point.h"
#include "kernels/integers.h"
#include "kernels/wide_decimals.h"
#include "text/cube/values.h"
#include "text/printers.h"
#include "values/digits.h"
#include "values/print.h"

namespace tailrace::text {
namespace {

class NumberPrinter : public Printer {
 protected:
  NumberPrinter(const Style& style, bool is_big)
      : Printer(style), brackets_(is_cube() || (style.quote_big_numbers && is_big) ? kQuotes : Brackets()) {}

  bool is_cube() const { return style().dialect == Dialect::kCube; }

  Cells print_units(std::span<const int64_t> units, kernels::FixedPoint format) {
    const size_t room = round_up(units.size(), kernels::kFixedPointLanes);
    Cell* cells = reuse(cells_, room);
    const size_t longest =
        kernels::print_fixed_point(units, format, reuse(text_, room * kernels::kFixedPointBytes), cells);
    return {{cells, units.size()}, units.size() * longest, brackets_};
  }

  Cells print_wide(const void* values, uint64_t count, kernels::WideDecimals format) {
    static_assert(kBlockCells <= kernels::kWideDecimalBlock);
    Cell* cells = reuse(cells_, count);
    char* out = reuse(text_, format.text_bytes(count));
    const char* end = kernels::print_wide_decimals(values, count, format, out, cells);
    return {{cells, count}, static_cast<uint64_t>(end - out), brackets_};
  }

  /// `print(out, index)` writes at most `longest` bytes.
  template <class Print>
  Cells print_singly(uint64_t count, size_t longest, Print print) {
    Cells cells = print_each(count, count * longest, cells_, text_, print);
    cells.brackets = brackets_;
    return cells;
  }

 private:
  Brackets brackets_;
  Vector<Cell> cells_;
  Vector<char> text_;
};

class IntegerPrinter final : public NumberPrinter {
 public:
  IntegerPrinter(NumberType type, const Style& style) : NumberPrinter(style, width_of(type) == 8), type_(type) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const unsigned width = width_of(type_);
    const bool is_signed = is_signed_integer(type_);
    const void* values = column.values.data() + rows.begin * width;
    int64_t widened[kBlockCells];
    if (width < 8) kernels::resize_integers(values, width, is_signed, rows.size(), widened, 8);
    const std::span units(width < 8 ? widened : static_cast<const int64_t*>(values), rows.size());

    const auto [min, max] = kernels::find_extremes(values, rows.size(), width, is_signed);
    const uint64_t greatest = is_signed ? std::max(magnitude_of(min), magnitude_of(max)) : max;
    if (greatest < kernels::kFixedPointLimit) return print_units(units, {.greatest = greatest});
    return print_singly(rows.size(), kMaxIntegerBytes, [&](char* out, uint64_t i) {
      return is_signed ? print_signed(out, units[i]) : print_unsigned(out, units[i]);
    });
  }

  NumberType type_;
};

class DecimalPrinter final : public NumberPrinter {
 public:
  DecimalPrinter(const Field& field, const Style& style)
      : NumberPrinter(style, true), width_(field.width()), scale_(field.type->scale) {
    if (is_cube()) scale_ = std::max(scale_, 0);  // Cube ignores a negative scale.
  }

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const std::byte* values = column.values.data() + rows.begin * width_;
    const auto scale = static_cast<unsigned>(scale_);  // A negative one suits neither kernel.
    const unsigned least_fraction = is_cube() ? 0 : scale;
    if (scale <= kernels::kFixedPointDigits) {
      int64_t units[kBlockCells];
      const uint64_t greatest = kernels::integers_as_units(values, rows.size(), width_, units);
      if (greatest < kernels::kFixedPointLimit) {
        return print_units({units, rows.size()}, {greatest, scale, least_fraction});
      }
    }
    if (const kernels::WideDecimals format{std::max(width_, 16U), scale, least_fraction}; scale < format.digits()) {
      Int128 widened[kBlockCells];
      if (width_ >= 16) return print_wide(values, rows.size(), format);
      kernels::resize_integers(values, width_, true, rows.size(), widened, 16);
      return print_wide(widened, rows.size(), format);
    }
    const auto print = is_cube() ? print_cube_decimal : print_decimal;
    return print_singly(rows.size(), max_decimal_bytes(scale_), [&](char* out, uint64_t i) {
      return print(out, Int256::from_bytes(values + i * width_, width_), scale_);
    });
  }

  unsigned width_;
  int scale_;
};

char* print_null(char* out) { return std::copy_n("null", 4, out); }

/// Doubles, and the floats that Cube widens to them.
class DoublePrinter final : public NumberPrinter {
 public:
  DoublePrinter(NumberType type, const Style& style) : NumberPrinter(style, false), type_(type) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    double widened[kBlockCells];
    const std::span<const double> values = as_doubles(column, rows, widened);
    int64_t units[kBlockCells];
    uint64_t missed_words[ceil_div(kBlockCells, 64)];
    kernels::FixedPoint format = kernels::doubles_as_units(values, units, missed_words);
    format.least_fraction = is_cube() ? 0 : 1;
    Cells cells = print_units({units, rows.size()}, format);

    const BitView missed(missed_words, 0, rows.size());
    const uint64_t missed_count = missed.count_set();
    if (missed_count == 0) return cells;
    char* out = reuse(missed_text_, missed_count * (is_cube() ? kMaxValueBytes : kMaxFloatBytes));
    missed.for_each(true, [&](uint64_t i) {
      char* end = print_one(out, values[i]);
      cells.cells[i] = {out, static_cast<size_t>(end - out)};
      out = end;
    });
    cells.bytes += out - missed_text_.data();
    return cells;
  }

  std::span<const double> as_doubles(const Column& column, RowRange rows, double* widened) const {
    const auto part = [&]<class T>(T) { return column.values.as<T>().subspan(rows.begin, rows.size()); };
    if (type_ == NumberType::kF64) return part(double());
    if (type_ == NumberType::kF32) return {widened, std::ranges::copy(part(float()), widened).out};
    return {widened, std::ranges::transform(part(uint16_t()), widened, half_to_float).out};
  }

  char* print_one(char* out, double value) const {
    if (is_cube()) return print_cube_double(out, value);
    return style().is_json() && !std::isfinite(value) ? print_null(out) : print_double(out, value);
  }

  NumberType type_;
  Vector<char> missed_text_;
};

/// Floats of 16 and 32 bits, with only the digits that their own precision needs.
class ShortFloatPrinter final : public NumberPrinter {
 public:
  ShortFloatPrinter(NumberType type, const Style& style) : NumberPrinter(style, false), type_(type) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const auto is_null = [json = style().is_json()](float value) { return json && !std::isfinite(value); };
    if (type_ == NumberType::kF32) {
      const float* values = &column.values.as<float>()[rows.begin];
      return print_singly(rows.size(), kMaxFloatBytes, [&](char* out, uint64_t i) {
        return is_null(values[i]) ? print_null(out) : print_float(out, values[i]);
      });
    }
    const uint16_t* halves = &column.values.as<uint16_t>()[rows.begin];
    return print_singly(rows.size(), kMaxFloatBytes, [&](char* out, uint64_t i) {
      return is_null(half_to_float(halves[i])) ? print_null(out) : print_half(out, halves[i]);
    });
  }

  NumberType type_;
};

}  // namespace

PrinterPtr number_printer(const Field& field, const Style& style) {
  if (field.type->kind == Kind::kDecimal) return std::make_unique<DecimalPrinter>(field, style);
  const NumberType type = field.type->number;
  if (is_integer(type)) return std::make_unique<IntegerPrinter>(type, style);
  if (type == NumberType::kF64 || style.dialect == Dialect::kCube) return std::make_unique<DoublePrinter>(type, style);
  return std::make_unique<ShortFloatPrinter>(type, style);
}

}  // namespace tailrace::text
