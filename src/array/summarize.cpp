#include "array/summarize.h"

#include <cmath>

#include "array/scalar.h"
#include "array/selection.h"
#include "array/string_extremes.h"
#include "kernels/gather.h"
#include "kernels/integers.h"
#include "kernels/value_statistics.h"

namespace tailrace {
namespace {

double float_from_bits(uint64_t bits, unsigned width) {
  if (width == 2) return half_to_float(bits);
  return width == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

template <class Integer>
void bound_wide(ByteSpan values, Statistics& summary) {
  auto min = load<Integer>(values.data());
  auto max = min;
  for (size_t offset = 0; offset < values.size(); offset += sizeof(Integer)) {
    const auto value = load<Integer>(&values[offset]);
    min = std::min(min, value);
    max = std::max(max, value);
  }
  summary.min = Int256(min);
  summary.max = Int256(max);
}

/// For at least one value, and no nulls.
void bound_fixed(ByteSpan values, const Field& field, Statistics& summary) {
  const unsigned width = field.width();
  const size_t count = values.size() / width;
  if (width == 16) return bound_wide<Int128>(values, summary);
  if (width == 32) return bound_wide<Int256>(values, summary);
  if (field.type->has_float()) {
    const kernels::FloatExtremes extremes = kernels::find_float_extremes(values.data(), count, width);
    summary.nan_count = extremes.nan_count;
    if (extremes.nan_count == count) return;
    summary.min = float_from_bits(extremes.min, width);
    summary.max = float_from_bits(extremes.max, width);
    return;
  }
  const bool is_signed = field.type->kind == Kind::kDecimal || is_signed_integer(field.type->number);
  const auto widen = [&](uint64_t bits) {
    return Int256(is_signed ? Int128{static_cast<int64_t>(bits)} : Int128{bits});
  };
  const kernels::Extremes extremes = kernels::find_extremes(values.data(), count, width, is_signed);
  summary.min = widen(extremes.min);
  summary.max = widen(extremes.max);
}

void bound_fixed(const Column& column, const Field& field, const Selection& valid, Statistics& summary) {
  const unsigned width = field.width();
  const RowRange bounds = valid.bounds();
  const ByteSpan values = column.values.span().subspan(bounds.begin * width, bounds.size() * width);
  if (valid.is_range()) return bound_fixed(values, field, summary);
  Vector<std::byte> gathered(valid.size() * width);
  kernels::gather(values.data(), bounds.size(), width, valid.offsets(), valid.offsets().front(), gathered.data());
  bound_fixed(gathered.bytes(), field, summary);
}

template <class Strings>
void bound_strings(const Strings& strings, const Selection& valid, Statistics& summary) {
  const auto [min, max] = find_string_extremes(valid.size(), [&](uint64_t i) { return strings[valid[i]]; });
  summary.min = std::string(min);
  summary.max = std::string(max);
}

void bound_bits(BitView bits, BitView valid, uint64_t valid_count, Statistics& summary) {
  const uint64_t set = both_valid(Bitmap(bits), valid).view().count_set();
  summary.min = set == valid_count;
  summary.max = set != 0;
}

bool is_below(const Scalar& a, const Scalar& b) {
  const double* x = std::get_if<double>(&a);
  const double* y = std::get_if<double>(&b);
  if (x != nullptr && y != nullptr && *x == *y) return std::signbit(*x) && !std::signbit(*y);
  return a < b;
}

}  // namespace

Statistics summarize(const Column& column, const Field& field, RowRange rows) {
  const Type& type = *field.type;
  if (type.shape() == Shape::kNull) return {.null_count = rows.size()};
  const BitView valid_bits = column.validity.empty() ? BitView() : column.valid_bits().slice(rows.begin, rows.size());
  const Selection valid = valid_bits ? Selection::from_mask(valid_bits, rows.begin) : Selection(rows);
  Statistics summary{.null_count = rows.size() - valid.size()};
  if (type.has_float()) summary.nan_count = 0;
  if (valid.empty() || !has_order(type)) return summary;

  if (type.shape() == Shape::kBits) {
    bound_bits(column.bits().slice(rows.begin, rows.size()), valid_bits, valid.size(), summary);
  } else if (type.shape() == Shape::kBytes) {
    visit_strings(column, [&](const auto& strings) { bound_strings(strings, valid, summary); });
  } else if (type.kind == Kind::kFixedBinary) {
    bound_strings(FixedStrings(column, type.fixed_size), valid, summary);
  } else {
    bound_fixed(column, field, valid, summary);
  }
  return summary;
}

void merge_summary(Statistics& summary, const Statistics& more) {
  if (is_known(more.min) && (!is_known(summary.min) || is_below(more.min, summary.min))) summary.min = more.min;
  if (is_known(more.max) && (!is_known(summary.max) || is_below(summary.max, more.max))) summary.max = more.max;
  if (more.null_count) summary.null_count = summary.null_count.value_or(0) + *more.null_count;
  if (more.nan_count) summary.nan_count = summary.nan_count.value_or(0) + *more.nan_count;
}

}  // namespace tailrace
