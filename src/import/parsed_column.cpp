#include "import/parsed_column.h"

#include "array/plain.h"
#include "base/ascii.h"
#include "expr/keys.h"
#include "import/numbers.h"
#include "kernels/integers.h"
#include "values/calendar.h"
#include "values/zones.h"

namespace tailrace {

std::optional<bool> read_boolean(std::string_view text) {
  if (ascii::equal_ignoring_case(text, "true")) return true;
  if (ascii::equal_ignoring_case(text, "false")) return false;
  return std::nullopt;
}

TypePtr given_type(const ColumnTypes& types, std::string_view column) {
  TypePtr found;
  for (const auto& [name, type] : types) {
    if (name == column) found = with_nullable(type, true);
  }
  if (found && (found->kind == Kind::kDuration || found->kind == Kind::kInterval || !found->fields.empty())) {
    fail(ErrorCode::kInvalidArgument, "the text of column \"{}\" cannot be read as {}", column, found->to_string());
  }
  return found;
}

ParsedColumn::ParsedColumn(TypePtr type, Spelling spelling, uint64_t expected_rows)
    : type_(std::move(type)), spelling_(std::move(spelling)), reading_(reading_of(*type_)) {
  switch (reading_) {
    case Reading::kNothing: width_ = 0; break;
    case Reading::kBoolean: width_ = 1; break;
    case Reading::kText: width_ = sizeof(uint32_t); break;
    default: width_ = type_->width();
  }
  values_.reserve((expected_rows + 1) * width_);
  if (holds_text()) push(uint32_t{0});
}

ParsedColumn::Reading ParsedColumn::reading_of(const Type& type) {
  switch (type.kind) {
    case Kind::kUtf8:
    case Kind::kBinary: return Reading::kText;
    case Kind::kBool: return Reading::kBoolean;
    case Kind::kDecimal: return Reading::kExactNumber;
    case Kind::kDate:
    case Kind::kTimestamp: return Reading::kDate;
    case Kind::kTime: return Reading::kTime;
    case Kind::kNumber:
      if (type.has_float()) return Reading::kFloat;
      return type.number == NumberType::kI64 ? Reading::kInt64 : Reading::kExactNumber;
    default: return Reading::kNothing;
  }
}

/// Writes the low bytes of `value`. Any more land in the slack, or are overwritten by the next.
template <class T>
bool ParsedColumn::push(const T& value) {
  static_assert(sizeof(T) <= kSlackBytes);
  store(values_.extend(width_), value);
  return true;
}

bool ParsedColumn::append(std::string_view text) {
  ++size_;
  switch (reading_) {
    case Reading::kNothing: return false;
    case Reading::kText: text_.append(text); return push(static_cast<uint32_t>(text_.size()));
    case Reading::kBoolean: return append_boolean(text);
    case Reading::kInt64: {
      const std::optional<int64_t> value = parse_int64(text);
      return value ? push(*value) : append_exact_number(text);
    }
    case Reading::kExactNumber: return append_exact_number(text);
    case Reading::kFloat: return append_float(text);
    case Reading::kDate: {
      const auto instant = read_date(text, spelling_.date_order, spelling_.date_format);
      if (instant && !instant->has_offset && needs_offset(*type_)) return false;
      return instant && append_ticks(instant->seconds, instant->nanoseconds);
    }
    default: {
      const std::optional<ParsedTime> time = parse_time(text);
      return time && append_ticks(0, time->nanoseconds);
    }
  }
}

bool ParsedColumn::append_boolean(std::string_view text) {
  const std::optional<bool> value = text == "0" || text == "1" ? text == "1" : read_boolean(text);
  return value && push(*value);
}

bool ParsedColumn::append_exact_number(std::string_view text) {
  const std::optional<std::string_view> plain = respell_number(text, spelling_.decimal_mark, scratch_);
  const std::optional<DecimalText> number = plain ? DecimalText::parse(*plain) : std::nullopt;
  if (!number) return false;
  const auto [value, is_exact] = number->at_scale(type_->scale);
  const KeyRange range = key_range(*type_);
  return is_exact && value >= range.min && value <= range.max && push(value);
}

bool ParsedColumn::append_float(std::string_view text) {
  const std::optional<std::string_view> plain = respell_number(text, spelling_.decimal_mark, scratch_);
  if (!plain) return false;
  if (type_->number == NumberType::kF64) {
    const std::optional<double> value = parse_double(*plain);
    return value && push(*value);
  }
  const std::optional<float> value = parse_float(*plain);
  return value && (type_->number == NumberType::kF32 ? push(*value) : push(float_to_half(*value)));
}

bool ParsedColumn::append_ticks(int64_t seconds, int64_t nanoseconds) {
  if (type_->kind == Kind::kDate && (seconds % kSecondsPerDay != 0 || nanoseconds != 0)) return false;
  if (type_->unit == TimeUnit::kDay) {
    const int64_t days = seconds / kSecondsPerDay;
    return std::in_range<int32_t>(days) && push(days);
  }
  const int64_t tick = nanoseconds_per_tick(type_->unit);
  const Int128 ticks = Int128{seconds} * ticks_per_second(type_->unit) + nanoseconds / tick;
  return nanoseconds % tick == 0 && ticks == static_cast<int64_t>(ticks) && push(static_cast<int64_t>(ticks));
}

void ParsedColumn::append_nulls(uint64_t count) {
  if (count == 0) return;
  validity_.resize(size_, true);
  size_ += count;
  validity_.resize(size_, false);
  if (holds_text()) {
    for (uint64_t i = 0; i < count; ++i) push(static_cast<uint32_t>(text_.size()));
  } else {
    std::memset(values_.extend(count * width_), 0, count * width_);
  }
}

ArrayPtr ParsedColumn::finish() {
  if (reading_ == Reading::kNothing) return null_array(type_, size_);
  const ArrayPtr validity = validity_array(std::move(validity_), size_);
  if (holds_text()) return offset_strings_array(type_, offsets_array(values_.finish()), text_.finish(), validity);
  if (reading_ != Reading::kBoolean) return fixed_array(type_, size_, values_.finish(), width_, validity);
  Bitmap bits = Bitmap::uninitialized(size_);
  kernels::mark_in_range(values_.data(), size_, 1, 1, 0, bits.words());
  return bool_array(type_, size_, bits.finish(), 0, validity);
}

ArrayPtr validity_array(Bitmap validity, uint64_t size) {
  if (validity.empty()) return nullptr;
  validity.resize(size, true);
  return bool_array(bool_type(), size, validity.finish(), 0);
}

ArrayPtr offsets_array(Buffer offsets) {
  const uint64_t count = offsets.size() / sizeof(uint32_t);
  return fixed_array(number_type(NumberType::kU32), count, std::move(offsets), sizeof(uint32_t));
}

void check_unambiguous(std::string_view text, std::string_view column, const Type& type) {
  const auto refuse = [&](std::string_view doubt) {
    fail(ErrorCode::kInvalidArgument, "\"{:.60}\" in column \"{}\" has {}; leave it out of `types` to keep it as text",
         text, column, doubt);
  };
  if (type.kind == Kind::kDate || type.kind == Kind::kTimestamp) {
    constexpr size_t kDayDigits = 2;
    if (text.find_first_of("/-") > kDayDigits) return;  // Spares the usual ISO 8601 two more readings.
    const auto day_first = read_date(text, DateOrder::kDayFirst, {});
    const auto month_first = read_date(text, DateOrder::kMonthFirst, {});
    if (day_first && month_first && day_first->seconds != month_first->seconds)
      refuse("either its day or its month first");
  } else if ((type.kind == Kind::kNumber || type.kind == Kind::kDecimal) && text.find(',') != text.npos) {
    std::string scratch;
    const auto is_number_with = [&](char mark) {
      const std::optional<std::string_view> plain = respell_number(text, mark, scratch);
      return plain && DecimalText::parse(*plain);
    };
    if (is_number_with('.') && is_number_with(',')) refuse("either a decimal mark or a thousands separator");
  }
}

void fail_unreadable(std::string_view text, std::string_view column, const Type& type) {
  if (const auto instant = read_date(text, DateOrder::kDayFirst, {});
      instant && !instant->has_offset && needs_offset(type)) {
    fail_without_offset(format("\"{:.60}\" in column \"{}\"", text, column), type);
  }
  fail(ErrorCode::kInvalidArgument, "column \"{}\" has \"{:.60}\", which is no {}; `types` can give it another type",
       column, text, type.to_string());
}

}  // namespace tailrace
