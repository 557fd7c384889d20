#include "text/cube/values.h"
#include "text/printers.h"
#include "values/calendar.h"
#include "values/digits.h"
#include "values/print.h"

namespace tailrace::text {
namespace {

constexpr int64_t kMillisPerDay = 1000 * kSecondsPerDay;

/// Arrow's three intervals: months; days and milliseconds; and months, days and nanoseconds.
char* print_stored_interval(char* out, const std::byte* value, unsigned width) {
  const auto first = load<int32_t>(value);
  if (width == 4) return print_interval(out, first, 0, 0);
  const auto second = load<int32_t>(value + 4);
  if (width == 8) return print_interval(out, 0, first, int64_t{second} * 1'000'000);
  return print_interval(out, first, second, load<int64_t>(value + 8));
}

class TemporalPrinter final : public Printer {
 public:
  TemporalPrinter(TypePtr type, const Style& style) : Printer(style), type_(std::move(type)), width_(type_->width()) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const std::byte* values = column.values.data() + rows.begin * width_;
    const TimeUnit unit = type_->unit;
    const auto ticks = [values, narrow = width_ == 4](uint64_t i) -> int64_t {
      return narrow ? load<int32_t>(values + 4 * i) : load<int64_t>(values + 8 * i);
    };
    // In JSON the cells have their own quotes, so that a null among them costs no copy.
    const auto each = [&, quoted = style().is_json()](auto print) {
      return print_each(rows.size(), rows.size() * (kMaxTemporalBytes + 2), cells_, text_, [&](char* out, uint64_t i) {
        return print_if(print(print_if(out, '"', quoted), i), '"', quoted);
      });
    };

    if (style().dialect == Dialect::kCube) {
      return print_each(rows.size(), rows.size() * kMaxTemporalBytes, cells_, text_,
                        [&](char* out, uint64_t i) { return print_cube_moment(out, ticks(i), unit); });
    }
    switch (type_->kind) {
      case Kind::kDate:
        return each([&](char* out, uint64_t i) {
          return print_date(out, unit == TimeUnit::kDay ? ticks(i) : floor_divide(ticks(i), kMillisPerDay).quotient);
        });
      case Kind::kTime: return each([&](char* out, uint64_t i) { return print_time(out, ticks(i), unit); });
      case Kind::kTimestamp:
        return each([&, print = type_->zone.empty() ? print_timestamp : print_utc_timestamp](char* out, uint64_t i) {
          return print(out, ticks(i), unit);
        });
      case Kind::kDuration: return each([&](char* out, uint64_t i) { return print_duration(out, ticks(i), unit); });
      default:
        return each([&](char* out, uint64_t i) { return print_stored_interval(out, values + i * width_, width_); });
    }
  }

  TypePtr type_;
  unsigned width_;
  Vector<Cell> cells_;
  Vector<char> text_;
};

}  // namespace

PrinterPtr temporal_printer(const Field& field, const Style& style) {
  return std::make_unique<TemporalPrinter>(field.type, style);
}

}  // namespace tailrace::text
