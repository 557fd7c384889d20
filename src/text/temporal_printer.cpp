// Dates, times, durations and intervals. Datetimes of the years 0 to 9999 are printed a vector at a time.
#include "kernels/datetimes.h"
#include "kernels/integers.h"
#include "text/cube/values.h"
#include "text/printers.h"
#include "values/calendar.h"
#include "values/digits.h"
#include "values/print.h"

namespace tailrace::text {
namespace {

/// Arrow's three intervals: months; days and milliseconds; and months, days and nanoseconds.
char* print_stored_interval(char* out, const std::byte* value, unsigned width) {
  const auto first = load<int32_t>(value);
  if (width == 4) return print_interval(out, first, 0, 0);
  const auto second = load<int32_t>(value + 4);
  if (width == 8) return print_interval(out, 0, first, int64_t{second} * 1'000'000);
  return print_interval(out, first, second, load<int64_t>(value + 8));
}

/// Nothing for the kinds that are no datetime.
std::optional<kernels::DateTimeFormat> datetime_format(const Type& type, const Style& style) {
  using enum kernels::DateTimeFormat::Detail;
  if (type.kind != Kind::kDate && type.kind != Kind::kTimestamp) return std::nullopt;
  const bool is_cube = style.dialect == Dialect::kCube;
  const auto own_detail = type.kind == Kind::kDate ? kDate : kExact;
  return kernels::DateTimeFormat{.ticks_per_day = ticks_per_day(type.unit),
                                 .detail = is_cube ? kMilliseconds : own_detail,
                                 .quoted = style.is_json(),
                                 .utc = !is_cube && !type.zone.empty()};
}

/// In JSON the cells have their own quotes, so that a null among them costs no copy.
class TemporalPrinter final : public Printer {
 public:
  TemporalPrinter(TypePtr type, const Style& style)
      : Printer(style), type_(std::move(type)), width_(type_->width()), datetimes_(datetime_format(*type_, style)) {}

 private:
  Cells print_values(const Column& column, RowRange rows) override {
    const std::byte* values = column.values.data() + rows.begin * width_;
    const uint64_t count = rows.size();
    if (!datetimes_) return print_singly(values, count);

    int64_t widened[kBlockCells];
    if (width_ < 8) kernels::resize_integers(values, width_, true, count, widened, 8);
    const std::span ticks(width_ < 8 ? widened : reinterpret_cast<const int64_t*>(values), count);
    const uint64_t room = round_up(count, kernels::kDateTimeLanes);
    Cell* cells = reuse(cells_, room);
    if (!kernels::print_datetimes(ticks, *datetimes_, reuse(text_, room * datetimes_->slot_bytes()), cells)) {
      return print_singly(values, count);
    }
    return {{cells, count}, count * datetimes_->slot_bytes()};
  }

  Cells print_singly(const std::byte* values, uint64_t count) {
    const TimeUnit unit = type_->unit;
    const auto ticks = [values, narrow = width_ == 4](uint64_t i) -> int64_t {
      return narrow ? load<int32_t>(values + 4 * i) : load<int64_t>(values + 8 * i);
    };
    const auto each = [&, quoted = style().is_json()](auto print) {
      return print_each(count, count * (kMaxTemporalBytes + 2), cells_, text_, [&](char* out, uint64_t i) {
        return print_if(print(print_if(out, '"', quoted), i), '"', quoted);
      });
    };

    if (style().dialect == Dialect::kCube) {
      return print_each(count, count * kMaxTemporalBytes, cells_, text_,
                        [&](char* out, uint64_t i) { return print_cube_datetime(out, ticks(i), unit); });
    }
    switch (type_->kind) {
      case Kind::kDate:
        return each([&](char* out, uint64_t i) {
          return print_date(out, floor_divide(ticks(i), ticks_per_day(unit)).quotient);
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
  std::optional<kernels::DateTimeFormat> datetimes_;
  Vector<Cell> cells_;
  Vector<char> text_;
};

}  // namespace

PrinterPtr temporal_printer(const Field& field, const Style& style) {
  return std::make_unique<TemporalPrinter>(field.type, style);
}

}  // namespace tailrace::text
