#include "dataset/cast.h"

#include "array/builder.h"
#include "array/bytes_builder.h"
#include "array/operators.h"
#include "array/plain.h"
#include "array/scalar.h"
#include "array/wrapper_array.h"
#include "dataset/block_cast.h"
#include "dataset/widening.h"
#include "expr/keys.h"
#include "expr/literal_array.h"
#include "text/display.h"
#include "values/zones.h"

namespace tailrace {
namespace {

bool is_any_list(const Type& type) { return type.kind == Kind::kList || type.kind == Kind::kFixedList; }

/// The base of casts that keep the nulls as they are.
class CastArray : public Array {
 public:
  CastArray(ArrayPtr source, TypePtr type, std::string place)
      : Array("cast", std::move(type), source->size()), source_(std::move(source)), place_(std::move(place)) {}

  Bitmap validity(const Selection& rows) const final { return source_->validity(rows); }
  uint64_t chunk_end(uint64_t row) const final { return source_->chunk_end(row); }

 protected:
  const Array& source() const { return *source_; }
  const std::string& place() const { return place_; }

 private:
  ArrayPtr source_;
  std::string place_;
};

/// Integers or decimals as a type that holds every one of them with the same bits. Files that were written apart differ
/// in this way most often, so it goes a block at a time, not value by value.
class WidenedIntegers final : public CastArray {
 public:
  using CastArray::CastArray;

  static bool suits(const Type& from, const Type& to) {
    if (from.kind == Kind::kDecimal) {
      return to.kind == Kind::kDecimal && from.scale == to.scale && from.precision <= to.precision;
    }
    return is_plain_integer(from) && is_plain_integer(to) && from.width() < to.width() &&
           (is_unsigned(from.number) || is_signed_integer(to.number));
  }

  void append_values(const Selection& rows, Builder& out) const override {
    const FixedSpan values = out.as<FixedBuilder>().extend(rows.size());
    if (type()->kind == Kind::kDecimal) return source().read_fixed(rows, values);
    read_resized(source(), rows, values);
  }
};

/// Any value as text.
class PrintedValues final : public CastArray {
 public:
  using CastArray::CastArray;

  void append_values(const Selection& rows, Builder& out) const override {
    for_each_text(rows, [&](std::string_view text) { out.as<BytesBuilder>().append(text); });
  }

  uint64_t variable_bytes(const Selection& rows, Measure) const override {
    uint64_t bytes = 0;
    for_each_text(rows, [&](std::string_view text) { bytes += text.size(); });
    return bytes;
  }

 private:
  template <class Visit>
  void for_each_text(const Selection& rows, Visit visit) const {
    rows.for_each_block(kBlockRows, [&](const Selection& block, uint64_t) {
      for (const auto& text : display_values(source(), block, {.type = source().type()})) visit(text.value_or(""));
    });
  }
};

/// Each value is taken as a literal, and located among the keys of the new type as for a filter. That defines the cast,
/// and try_cast_block() is a quicker way to the same result.
class ConvertedValues final : public CastArray {
 public:
  using CastArray::CastArray;

  void append_values(const Selection& rows, Builder& out) const override {
    const Field to{.type = type()};
    rows.for_each_block(kBlockRows, [&](const Selection& block, uint64_t) {
      const Bitmap valid = both_valid(validity(block), out.pending_validity(block.size()));
      if (try_cast_block(source(), block, valid.view(), *type(), out)) return;
      const std::vector<Literal> values = literals_at(source(), block);
      for (size_t i = 0; i < values.size(); ++i) {
        if (!valid.empty() && !valid[i]) {
          out.append_placeholders(1);
        } else {
          at_place([&] { return place(); }, [&] { append(values[i], to, out); });
        }
      }
    });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    if (type()->shape() != Shape::kBytes) return 0;
    if (source().type()->shape() == Shape::kBytes) return source().variable_bytes(rows, measure);
    const Bitmap valid = validity(rows);
    return (valid.empty() ? rows.size() : valid.view().count_set()) * source().type()->fixed_size;
  }

 private:
  [[noreturn]] static void fail_unfit(const Literal& value, const Type& type) {
    fail(ErrorCode::kInvalidArgument, "{} does not fit {}{}", describe(value), type.to_string(),
         type.kind == Kind::kTimestamp ? "; the option types can give the column another unit" : "");
  }

  static void append(const Literal& value, const Field& to, Builder& out) {
    const Type& type = *to.type;
    if (const auto* flag = std::get_if<bool>(&value.value())) return append(Literal(int64_t{*flag}), to, out);
    const KeyPosition found = locate_literal(value, to);
    if (!found.exact) fail_unfit(value, type);
    if (type.has_float()) return append_float(value, to, out.as<FixedBuilder>());
    if (const auto* bytes = std::get_if<std::string>(&found.floor)) {
      if (type.shape() == Shape::kBytes) return out.as<BytesBuilder>().append(*bytes);
      return literal_array(value, to)->append_values(RowRange{0, 1}, out);
    }
    const auto& integer = std::get<Int256>(found.floor);
    if (const KeyRange range = key_range(type); integer < range.min || integer > range.max) fail_unfit(value, type);
    if (type.kind == Kind::kBool) return out.as<BitsBuilder>().append(BitView(&integer, 0, 1));
    const FixedSpan slot = out.as<FixedBuilder>().extend(1);
    std::memcpy(slot.data, &integer, slot.width);
  }

  static void append_float(const Literal& value, const Field& to, FixedBuilder& out) {
    const double number = round_literal(value, to);
    const auto* whole = std::get_if<int64_t>(&value.value());
    const auto* natural = std::get_if<uint64_t>(&value.value());
    if ((whole && static_cast<Int128>(number) != *whole) || (natural && static_cast<Int128>(number) != *natural)) {
      fail_unfit(value, *to.type);
    }
    store_float(number, out.width(), out.extend(1).data);
  }
};

/// Lists and maps whose elements are cast. Lists of a fixed size and of any size may become each other.
class CastElements final : public CastArray {
 public:
  using CastArray::CastArray;

  void append_values(const Selection& rows, Builder& out) const override {
    converted(rows)->append_values(RowRange{0, rows.size()}, out);
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    return converted(rows)->variable_bytes(RowRange{0, rows.size()}, measure);
  }

 private:
  ArrayPtr converted(const Selection& rows) const {
    const Field form = working_form({.type = source().type()});
    const Column lists = decode(source(), rows, form);
    ArrayPtr elements = column_array(lists.children[0], form.type->element());
    if (type()->kind == Kind::kMap) {  // The names of the key and the value do not count.
      const std::vector<Field>& entry = type()->element().type->fields;
      std::vector<ArrayPtr> parts{cast(elements->field(0), entry[0].type, place()),
                                  cast(elements->field(1), entry[1].type, place())};
      elements = struct_array(type()->element().type, elements->size(), std::move(parts));
    } else {
      elements = cast(elements, type()->element().type, place());
    }
    const ArrayPtr valid = lists.null_count == 0 ? nullptr : bool_array(bool_type(), lists.size, lists.validity, 0);
    if (type()->kind == Kind::kFixedList) {
      if (form.type->kind == Kind::kList) elements = in_fixed_slots(lists, std::move(elements));
      return fixed_list_array(type(), lists.size, elements, valid);
    }
    const Buffer offsets = form.type->kind == Kind::kFixedList ? even_offsets(lists.size) : lists.offsets;
    return list_array(type(), fixed_array(number_type(NumberType::kU64), lists.size + 1, offsets, 8), elements, valid);
  }

  /// Checks that the lists have the new type's size. A null one is empty, but takes as many slots as any other.
  ArrayPtr in_fixed_slots(const Column& lists, ArrayPtr elements) const {
    const uint64_t size = type()->fixed_size;
    for (uint64_t row = 0; row < lists.size; ++row) {
      const uint64_t found = lists.offset_at(row + 1) - lists.offset_at(row);
      if (found == size || !lists.is_valid(row)) continue;
      fail(ErrorCode::kInvalidArgument, "{}: a list of {} values does not fit {}", place(), found, type()->to_string());
    }
    if (lists.null_count == 0) return elements;

    const Field element = working_form({.type = with_nullable(elements->type(), true)});
    const std::unique_ptr<Builder> slots = Builder::make(element, lists.size * size);
    for (uint64_t row = 0; row < lists.size; ++row) {
      if (lists.is_valid(row)) {
        elements->append_to(RowRange{lists.offset_at(row), lists.offset_at(row + 1)}, *slots);
      } else if (size != 0) {
        slots->append_placeholders(size);
      }
    }
    return reinterpret(column_array(slots->finish(), element), elements->type());
  }

  Buffer even_offsets(uint64_t rows) const {
    Vector<uint64_t> offsets(rows + 1);
    for (uint64_t row = 0; row <= rows; ++row) offsets[row] = row * source().type()->fixed_size;
    return offsets.finish();
  }
};

class WithoutNulls final : public WrapperArray {
 public:
  WithoutNulls(ArrayPtr array, std::string place)
      : WrapperArray("cast", with_nullable(array->type(), false), array->size()),
        array_(std::move(array)),
        place_(std::move(place)) {}

  ArrayPtr field(size_t index) const override { return array_->field(index); }

 private:
  const Array& target(uint64_t) const override { return *array_; }

  /// Every question about rows passes through here.
  Selection target_rows(const Selection& rows) const override {
    const Bitmap valid = array_->validity(rows);
    if (!valid.empty() && valid.view().count_set() != rows.size()) {
      fail(ErrorCode::kInvalidArgument, "{}: found a null, but the column is not nullable", place_);
    }
    return rows;
  }

  ArrayPtr array_;
  std::string place_;
};

bool can_cast_fields(const Type& from, const Type& to) {
  const auto matches = match_by_name(to.fields, from.fields);
  for (size_t i = 0; i < matches.size(); ++i) {
    const Type& wanted = *to.fields[i].type;
    if (matches[i] ? !can_cast(*from.fields[*matches[i]].type, wanted) : !wanted.nullable) return false;
  }
  return true;
}

bool can_cast_elements(const Type& from, const Type& to) {
  if (to.kind == Kind::kMap) {
    const auto can_cast_part = [](const Field& a, const Field& b) { return can_cast(*a.type, *b.type); };
    return from.kind == Kind::kMap && (from.keys_sorted || !to.keys_sorted) &&
           std::ranges::equal(from.element().type->fields, to.element().type->fields, can_cast_part);
  }
  const bool sizes_differ =
      from.kind == Kind::kFixedList && to.kind == Kind::kFixedList && from.fixed_size != to.fixed_size;
  return is_any_list(from) && !sizes_differ && can_cast(*from.element().type, *to.element().type);
}

/// What the stored integers of `from` are multiplied by to become those of `to`, if that is all that a cast does.
std::optional<Int256> integer_factor(const Type& from, const Type& to) {
  if (is_temporal(from) && is_temporal(to) && to.unit <= from.unit) {
    return Int256(nanoseconds_per_tick(from.unit) / nanoseconds_per_tick(to.unit));
  }
  const auto is_exact = [](const Type& type) { return type.kind == Kind::kDecimal || is_plain_integer(type); };
  const int digits = to.scale - from.scale;
  constexpr int kMostProductDigits = 76;  // An Int256 holds no more.
  const int own_digits = from.kind == Kind::kDecimal ? from.precision : 20;
  if (!is_exact(from) || !is_exact(to) || digits < 0 || own_digits + digits > kMostProductDigits) return std::nullopt;
  return Int256::power_of_ten(digits);
}

ArrayPtr cast_fields(const ArrayPtr& array, const TypePtr& to, const std::string& place) {
  const auto matches = match_by_name(to->fields, array->type()->fields);
  std::vector<ArrayPtr> fields;
  fields.reserve(matches.size());
  for (size_t i = 0; i < matches.size(); ++i) {
    const TypePtr& type = to->fields[i].type;
    fields.push_back(matches[i] ? cast(array->field(*matches[i]), type, place) : null_array(type, array->size()));
  }
  return struct_array(to, array->size(), std::move(fields), array->type()->nullable ? validity_of(array) : nullptr);
}

}  // namespace

bool can_cast(const Type& from, const Type& to) {
  if (from.kind == Kind::kUnsupported || to.kind == Kind::kUnsupported) return false;
  if (from.kind == Kind::kNull || to.kind == Kind::kUtf8) return true;
  if (to.kind == Kind::kStruct) return from.kind == Kind::kStruct && can_cast_fields(from, to);
  if (to.kind == Kind::kMap || is_any_list(to)) return can_cast_elements(from, to);
  if (!has_order(to)) return from.kind == to.kind && from.fixed_size == to.fixed_size;
  if (from.kind == Kind::kUtf8) return to.kind != Kind::kDuration;
  if (!has_order(from) || has_string_keys(from) || has_string_keys(to)) {
    return has_string_keys(from) && has_string_keys(to);
  }
  if (is_temporal(from) != is_temporal(to)) return is_plain_integer(from) || is_plain_integer(to);
  return !is_temporal(from) || from.kind == to.kind || (is_date_or_timestamp(from) && is_date_or_timestamp(to));
}

ArrayPtr cast(ArrayPtr array, const TypePtr& to, const std::string& place) {
  const Type& from = *array->type();
  if (same_type(from, *to)) return array;
  if (from.kind == Kind::kNull) return reinterpret(null_array(with_nullable(to, true), array->size()), to);
  if (same_values(array->type(), to)) return reinterpret(std::move(array), to);
  if (is_date_or_timestamp(from) && from.zone.empty() && needs_offset(*to)) {
    fail_without_offset(format("{}: a {}", place, from.to_string()), *to);
  }
  if (to->kind == Kind::kStruct) return cast_fields(array, to, place);
  if (!has_order(*to)) return std::make_shared<CastElements>(std::move(array), to, place);
  if (to->kind == Kind::kUtf8 && !has_string_keys(from)) return std::make_shared<PrintedValues>(array, to, place);
  if (WidenedIntegers::suits(from, *to)) return std::make_shared<WidenedIntegers>(std::move(array), to, place);

  // Between integers and times, the ticks are the value.
  const auto ticks_of = [](const Type& type) { return number_type(type.number, type.nullable); };
  if (is_plain_integer(from) && is_temporal(*to)) return reinterpret(cast(std::move(array), ticks_of(*to), place), to);
  if (is_temporal(from) && is_plain_integer(*to)) return cast(reinterpret(array, ticks_of(from)), to, place);
  return std::make_shared<ConvertedValues>(std::move(array), to, place);
}

ArrayPtr without_nulls(ArrayPtr array, std::string place) {
  if (!array->type()->nullable) return array;
  return std::make_shared<WithoutNulls>(std::move(array), std::move(place));
}

Statistics cast_statistics(Statistics known, const Type& from, const Type& to) {
  if (from.has_float() && to.has_float() && from.width() <= to.width()) return known;
  if (from.kind == to.kind && (has_string_keys(from) || from.kind == Kind::kBool)) return known;
  const std::optional<Int256> factor = integer_factor(from, to);
  if (!factor) return {.null_count = known.null_count};
  for (Scalar* bound : {&known.min, &known.max}) {
    if (auto* integer = std::get_if<Int256>(bound)) *integer = *integer * *factor;
  }
  return known;
}

}  // namespace tailrace
