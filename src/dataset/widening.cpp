#include "dataset/widening.h"

#include <algorithm>
#include <map>

#include "types/parquet_keys.h"

namespace tailrace {
namespace {

constexpr int kMostDigits = 76;

bool is_exact_number(const Type& type) { return type.kind == Kind::kDecimal || is_plain_integer(type); }

/// The most digits that a value has before the point.
int whole_digits(const Type& type) {
  if (type.kind == Kind::kDecimal) return type.precision - type.scale;
  constexpr int kDigitsByNumberType[] = {3, 5, 10, 20, 3, 5, 10, 19};
  return kDigitsByNumberType[static_cast<size_t>(type.number)];
}

TypePtr widen_to_decimal(const Type& a, const Type& b) {
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(whole_digits(a), whole_digits(b)) + scale;
  return precision <= kMostDigits ? decimal_type(precision, scale) : nullptr;
}

TypePtr widen_numbers(const Type& a, const Type& b) {
  if (a.has_float() != b.has_float()) return number_type(NumberType::kF64);
  if (is_unsigned(a.number) == is_unsigned(b.number)) return number_type(std::max(a.number, b.number));
  const auto signed_width = [](const Type& type) { return type.width() * (is_unsigned(type.number) ? 2 : 1); };
  const unsigned width = std::max(signed_width(a), signed_width(b));
  return width <= sizeof(int64_t) ? number_type(signed_type(width)) : widen_to_decimal(a, b);
}

TypePtr widen_times(const Type& a, const Type& b) {
  if (a.kind != b.kind && !(is_date_or_timestamp(a) && is_date_or_timestamp(b))) return nullptr;
  if (a.zone.empty() != b.zone.empty()) return nullptr;  // A clock's reading is no instant.
  const Kind kind = a.kind == b.kind ? a.kind : Kind::kTimestamp;
  return temporal_type(kind, std::min(a.unit, b.unit), false, a.zone == b.zone ? a.zone : "UTC");
}

Field made_nullable(Field field) {
  field.type = with_nullable(field.type, true);
  return field;
}

TypePtr widen_structs(const Type& a, const Type& b) {
  std::vector<Field> fields;
  std::vector<bool> is_matched(b.fields.size());
  const auto matches = match_by_name(a.fields, b.fields);
  for (size_t i = 0; i < a.fields.size(); ++i) {
    const std::optional<Field> field =
        matches[i] ? widen(a.fields[i], b.fields[*matches[i]]) : made_nullable(a.fields[i]);
    if (!field) return nullptr;
    if (matches[i]) is_matched[*matches[i]] = true;
    fields.push_back(*field);
  }
  for (size_t i = 0; i < b.fields.size(); ++i) {
    if (!is_matched[i]) fields.push_back(made_nullable(b.fields[i]));
  }
  return struct_type(std::move(fields));
}

TypePtr widen_maps(const Type& a, const Type& b) {
  const std::optional<Field> key = widen(a.element().type->fields[0], b.element().type->fields[0]);
  const std::optional<Field> value = widen(a.element().type->fields[1], b.element().type->fields[1]);
  return key && value ? map_type(*key, *value, a.keys_sorted && b.keys_sorted) : nullptr;
}

TypePtr widen_lists(const Type& a, const Type& b) {
  const std::optional<Field> element = widen(a.element(), b.element());
  if (!element) return nullptr;
  const bool is_fixed = a.kind == Kind::kFixedList && b.kind == Kind::kFixedList && a.fixed_size == b.fixed_size;
  return is_fixed ? fixed_list_type(*element, a.fixed_size) : list_type(*element);
}

/// For types that differ. The result's own nullability means nothing.
TypePtr widen_types(const Type& a, const Type& b) {
  const auto both = [&](auto is_so) { return is_so(a) && is_so(b); };
  if (both([](const Type& type) { return type.kind == Kind::kNumber; })) return widen_numbers(a, b);
  if (both(is_exact_number)) return widen_to_decimal(a, b);
  if (both([](const Type& type) { return type.has_number(); })) return widen_times(a, b);
  if (both([](const Type& type) { return type.kind == Kind::kStruct; })) return widen_structs(a, b);
  if (both([](const Type& type) { return type.kind == Kind::kMap; })) return widen_maps(a, b);
  if (both([](const Type& type) { return type.kind == Kind::kList || type.kind == Kind::kFixedList; })) {
    return widen_lists(a, b);
  }
  return nullptr;
}

/// Whether it is a timestamp that was given its unit for the sake of years which a finer one cannot reach.
bool must_keep_unit(const Field& field) {
  return field.type->kind == Kind::kTimestamp && find_value(field.metadata, kPhysicalTypeKey) == "INT96";
}

/// What only one file says of a field may be false of the other's values. Polars, for one, keeps an enum's values here,
/// and reads any other as null.
Metadata common_metadata(const Field& a, const Field& b) {
  Metadata common;
  for (const auto& entry : a.metadata) {
    if (std::ranges::find(b.metadata, entry) != b.metadata.end()) {
      common.push_back(entry);
    } else if (entry.first.starts_with("ARROW:extension:")) {
      return {};  // An extension's name and its parameters are nothing apart.
    }
  }
  return common;
}

/// `a`, of the same values as `b`, with only the metadata that they share at each level below.
TypePtr with_common_metadata(const TypePtr& a, const Type& b) {
  if (a->fields.size() != b.fields.size()) return a;
  std::vector<Field> fields;  // Stays empty for as long as nothing differs.
  for (size_t i = 0; i < b.fields.size(); ++i) {
    const Field& field = a->fields[i];
    TypePtr type = with_common_metadata(field.type, *b.fields[i].type);
    if (type == field.type && field.metadata == b.fields[i].metadata) continue;
    if (fields.empty()) fields = a->fields;
    fields[i].type = std::move(type);
    fields[i].metadata = common_metadata(field, b.fields[i]);
  }
  return fields.empty() ? a : with_fields(a, std::move(fields));
}

}  // namespace

std::vector<std::optional<uint32_t>> match_by_name(std::span<const Field> fields, std::span<const Field> others) {
  std::multimap<std::string_view, uint32_t> unmatched;
  for (uint32_t i = 0; i < others.size(); ++i) unmatched.emplace(others[i].name, i);
  std::vector<std::optional<uint32_t>> matches(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto first = unmatched.lower_bound(fields[i].name);
    if (first != unmatched.end() && first->first == fields[i].name) matches[i] = unmatched.extract(first).mapped();
  }
  return matches;
}

std::optional<Field> widen(const Field& a, const Field& b) {
  if (b.type->kind == Kind::kNull) return made_nullable(a);
  if (a.type->kind == Kind::kNull) return made_nullable({a.name, b.type, b.form, b.metadata});
  const bool is_same = same_values(a.type, b.type);
  const TypePtr type = is_same ? with_common_metadata(a.type, *b.type) : widen_types(*a.type, *b.type);
  if (!type) return std::nullopt;
  Field widened{.name = a.name,
                .type = with_nullable(type, a.type->nullable || b.type->nullable),
                .form = is_same && a.form == b.form ? a.form : Form(),
                .metadata = common_metadata(a, b)};
  if (must_keep_unit(a) != must_keep_unit(b)) {
    const TimeUnit unit = (must_keep_unit(a) ? a : b).type->unit;
    widened.type = temporal_type(Kind::kTimestamp, unit, widened.type->nullable, type->zone);
    widened.metadata.emplace_back(kPhysicalTypeKey, "INT96");
  }
  return widened;
}

bool same_values(const TypePtr& a, const TypePtr& b) { return same_type(*a, *with_nullable(b, a->nullable)); }

}  // namespace tailrace
