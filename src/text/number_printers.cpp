// Integers, decimals and floats. A kernel prints a vector of them at a time, and what none can hold is printed singly.
#include <cmath>

#include "kernels/fixed_point.h"
#include "kernels/integers.h"
#include "kernels/wide_decimals.h"
#include "text/cube/values.h"
#include "text/printers.h"
#include "values/digits.h"
#include "values/print.h"
#include "values/shortest.h"

namespace tailrace::text {
namespace {

class NumberPrinter : public Printer {
 protected:
  NumberPrinter(const Style& style, bool is_big)
      : Printer(style), brackets_(is_cube() || (style.quote_big_numbers && is_big) ? kQuotes : Brackets()) {}

  bool is_cube() const { return style().dialect == Dialect::kCube; }

  Cells blank_cells(uint64_t count) { return {{reuse(cells_, count), count}, 0, brackets_}; }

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
    if (type_ == NumberType::kI64) {
      const uint64_t bound = kernels::integers_as_units(values, rows.size(), width, widened);
      if (bound < kernels::kFixedPointLimit) return print_units({widened, rows.size()}, {.greatest = bound});
    }
    if (width < 8) kernels::resize_integers(values, width, is_signed, rows.size(), widened, 8);
    const std::span units(width < 8 ? widened : static_cast<const int64_t*>(values), rows.size());

    const auto [min, max] = kernels::find_extremes(values, rows.size(), width, is_signed);
    const uint64_t greatest = is_signed ? std::max(magnitude_of(min), magnitude_of(max)) : max;
    if (greatest < kernels::kFixedPointLimit) return print_units(units, {.greatest = greatest});
    return print_wide(units.data(), units.size(), {.width = 8, .is_signed = is_signed});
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
    if (const kernels::WideDecimals format{width_, scale, least_fraction}; width_ >= 8 && scale < format.digits()) {
      return print_wide(values, rows.size(), format);
    }
    const auto print = is_cube() ? print_cube_decimal : print_decimal;
    return print_singly(rows.size(), max_decimal_bytes(scale_), [&](char* out, uint64_t i) {
      return print(out, Int256::from_bytes(values + i * width_, width_), scale_);
    });
  }

  unsigned width_;
  int scale_;
};

/// Each value takes the first of three ways that suits it. A double that is a short decimal needs no search for its
/// digits; other values of a usual size have the digits that were found printed together; and the rest are rare.
class FloatPrinter final : public NumberPrinter {
 public:
  FloatPrinter(NumberType type, const Style& style)
      : NumberPrinter(style, false), type_(type), precision_(is_cube() ? NumberType::kF64 : type) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    double widened[kBlockCells];
    const std::span<const double> values = as_doubles(column, rows, widened);
    uint64_t missed_words[ceil_div(kBlockCells, 64)];
    std::ranges::fill(missed_words, UINT64_MAX);
    const BitView missed(missed_words, 0, values.size());

    int64_t units[kBlockCells];
    kernels::FixedPoint format{};
    if (precision_ == NumberType::kF64) format = kernels::doubles_as_units(values, units, missed_words);
    format.least_fraction = least_fraction();
    const uint64_t missed_count = missed.count_set();
    Cells cells =
        missed_count < values.size() ? print_units({units, values.size()}, format) : blank_cells(values.size());
    if (missed_count != 0) cells.bytes += print_missed(values, missed, cells.cells);
    return cells;
  }

  std::span<const double> as_doubles(const Column& column, RowRange rows, double* widened) const {
    const auto part = [&]<class T>(T) { return column.values.as<T>().subspan(rows.begin, rows.size()); };
    if (type_ == NumberType::kF64) return part(double());
    if (type_ == NumberType::kF32) return {widened, std::ranges::copy(part(float()), widened).out};
    return {widened, std::ranges::transform(part(uint16_t()), widened, half_to_float).out};
  }

  /// Returns the size of their text.
  uint64_t print_missed(std::span<const double> values, BitView missed, std::span<Cell> cells) {
    int64_t units[kBlockCells];
    uint8_t scales[kBlockCells];
    uint32_t rows[kBlockCells];
    size_t count = 0;
    char* out = reuse(missed_text_, values.size() * (is_cube() ? kMaxValueBytes : kMaxFloatBytes));
    missed.for_each(true, [&](uint64_t row) {
      const double magnitude = std::abs(values[row]);
      if (!(magnitude >= 1e-5 && magnitude < 1e15)) {
        char* end = print_one(out, values[row]);
        cells[row] = {out, static_cast<size_t>(end - out)};
        out = end;
        return;
      }
      const ShortestDecimal number = shortest(magnitude);
      const int scale = std::max<int>(-number.exponent, least_fraction());
      const auto unsigned_units = static_cast<int64_t>(number.digits * kPowersOfTen[scale + number.exponent]);
      units[count] = unsigned_units * (1 - 2 * int64_t{std::signbit(values[row])});
      scales[count] = scale;
      rows[count++] = row;
    });
    Cell printed[kBlockCells];
    out = kernels::print_with_scales({units, count}, scales, out, printed);
    for (size_t i = 0; i < count; ++i) cells[rows[i]] = printed[i];
    return out - missed_text_.data();
  }

  unsigned least_fraction() const { return is_cube() ? 0 : 1; }

  ShortestDecimal shortest(double value) const {
    if (precision_ == NumberType::kF64) return shortest_double(value, is_cube() ? Tie::kLarger : Tie::kEven);
    const auto single = static_cast<float>(value);
    return precision_ == NumberType::kF32 ? shortest_float(single) : shortest_half(float_to_half(single));
  }

  char* print_one(char* out, double value) const {
    if (is_cube()) return print_cube_double(out, value);
    if (style().is_json() && !std::isfinite(value)) return std::copy_n("null", 4, out);
    if (precision_ == NumberType::kF64) return print_double(out, value);
    const auto single = static_cast<float>(value);
    return precision_ == NumberType::kF32 ? print_float(out, single) : print_half(out, float_to_half(single));
  }

  NumberType type_;
  NumberType precision_;  // The type whose values the digits must tell apart. Cube widens all to doubles.
  Vector<char> missed_text_;
};

}  // namespace

PrinterPtr number_printer(const Field& field, const Style& style) {
  if (field.type->kind == Kind::kDecimal) return std::make_unique<DecimalPrinter>(field, style);
  const NumberType type = field.type->number;
  if (is_integer(type)) return std::make_unique<IntegerPrinter>(type, style);
  return std::make_unique<FloatPrinter>(type, style);
}

}  // namespace tailrace::text
