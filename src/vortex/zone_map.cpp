#include "vortex/zone_map.h"

#include "array/operators.h"
#include "array/scalar.h"
#include "codecs/protobuf.h"
#include "vortex/layout.h"
#include "vortex/layout_fields.h"

namespace tailrace::vortex {
namespace {

TypePtr count_type() { return number_type(NumberType::kU64, true); }

/// Null if the type has no sum.
TypePtr sum_type(const Type& type) {
  if (type.kind == Kind::kDecimal) return decimal_type(std::min(76, type.precision + 10), type.scale, true);
  if (type.kind == Kind::kBool) return count_type();
  if (!type.has_number()) return nullptr;
  return number_type(is_float(type.number)      ? NumberType::kF64
                     : is_unsigned(type.number) ? NumberType::kU64
                                                : NumberType::kI64,
                     true);
}

}  // namespace

std::optional<ZoneTable> ZoneTable::describe(const Layout& zoned) {
  ZoneTable table;
  table.bound_type_ = with_nullable(zoned.type(), true);
  table.data_rows_ = zoned.rows();
  const ByteSpan metadata = zoned.metadata();
  const bool understood =
      zoned.id() == "vortex.stats" ? table.describe_stats(metadata) : table.describe_zoned(metadata);
  if (!understood || table.zone_rows_ == 0) return std::nullopt;
  if (!has_order(*zoned.type())) table.paths_.min = table.paths_.max = {};
  return table;
}

uint32_t ZoneTable::add(TypePtr type) {
  fields_.push_back({std::to_string(fields_.size()), std::move(type)});
  return fields_.size() - 1;
}

/// The zone's length in 32 bits, and then a bit for each statistic.
bool ZoneTable::describe_stats(ByteSpan metadata) {
  enum Bit { kConstant, kSorted, kStrictlySorted, kMax, kMin, kSum, kNullCount, kUncompressedSize, kNanCount };
  if (metadata.size() < sizeof(uint32_t)) return false;
  zone_rows_ = load<uint32_t>(metadata.data());
  const BitView bits(metadata.data(), 32, 8 * metadata.size() - 32);
  const auto has = [&](Bit bit) { return bit < bits.size() && bits[bit]; };
  for (const Bit bit : {kConstant, kSorted, kStrictlySorted}) {
    if (has(bit)) add(bool_type(true));
  }
  for (const Bit bit : {kMax, kMin}) {
    if (!has(bit) || bound_type_->kind == Kind::kNull) continue;
    // Named, because g++ 12 miscompiles a braced list that is assigned to a conditional expression.
    std::vector<uint32_t>& path = bit == kMax ? paths_.max : paths_.min;
    path = {add(bound_type_)};
    std::vector<uint32_t>& is_cut = bit == kMax ? paths_.max_is_cut : paths_.min_is_cut;
    is_cut = {add(bool_type())};
    min_is_exact_ = max_is_exact_ = true;
  }
  if (has(kSum) && sum_type(*bound_type_)) add(sum_type(*bound_type_));
  if (has(kNullCount)) paths_.null_count = {add(count_type())};
  if (has(kUncompressedSize)) add(count_type());
  if (has(kNanCount) && bound_type_->has_float()) paths_.nan_count = {add(count_type())};
  return true;
}

bool ZoneTable::describe_zoned(ByteSpan metadata) {
  if (metadata.empty() || metadata[0] != std::byte{kZonedVersion}) return false;
  const ProtoReader message(metadata.subspan(1));
  zone_rows_ = message.integer(kZonedZoneRows);
  if (zone_rows_ > UINT32_MAX) return false;
  return std::ranges::all_of(message.messages(kZonedAggregates), [&](const ProtoReader& aggregate) {
    return add_aggregate(text_of(aggregate.bytes(kAggregateId)));
  });
}

bool ZoneTable::add_aggregate(std::string_view id) {
  if (id == "vortex.null_count") {
    paths_.null_count = {add(count_type())};
  } else if (id == "vortex.nan_count") {
    if (bound_type_->has_float()) paths_.nan_count = {add(count_type())};
  } else if (id == "vortex.sum") {
    if (sum_type(*bound_type_)) add(sum_type(*bound_type_));
  } else if (id == "vortex.uncompressed_size_in_bytes") {
    add(count_type());
  } else if (id == "vortex.bloom_filter.sbbf") {
    add(binary_type(true));
  } else if (!has_order(*bound_type_) && bound_type_->shape() != Shape::kFixedList &&
             bound_type_->kind != Kind::kList) {
    return false;  // Whether such a type has a field for a bound depends on more than is known here.
  } else if (id == "vortex.min" || id == "vortex.bounded_min") {
    paths_.min = {add(bound_type_)};
    min_is_exact_ = id == "vortex.min";
  } else if (id == "vortex.max") {
    paths_.max = {add(bound_type_)};
    max_is_exact_ = true;
  } else if (id == "vortex.bounded_max") {
    paths_.max = {add(struct_type({{"bound", bound_type_}, {"unknown", bool_type()}}, true)), 0};
    max_is_exact_ = false;
  } else {
    return false;
  }
  return true;
}

std::vector<Zone> ZoneTable::read(const ArrayPtr& table, RowRange rows) const {
  const RowRange wanted{rows.begin / zone_rows_, ceil_div(rows.end, zone_rows_)};
  std::vector<Zone> zones(wanted.size());
  for (uint64_t zone = wanted.begin; zone < wanted.end; ++zone) {
    zones[zone - wanted.begin].rows = {zone * zone_rows_, std::min(data_rows_, (zone + 1) * zone_rows_)};
  }
  const auto read_bounds = [&](const std::vector<uint32_t>& path, Scalar Statistics::* member) {
    if (path.empty()) return;
    Field as = working_form({.type = bound_type_});
    as.form.check_utf8 = false;
    const Column column = decode(*project(table, path), wanted, as);
    for (size_t i = 0; i < zones.size(); ++i) zones[i].statistics.*member = scalar_at(column, i, as);
  };
  const auto read_counts = [&](const std::vector<uint32_t>& path, std::optional<uint64_t> Statistics::* member) {
    if (path.empty()) return;
    const Column column = decode(*project(table, path), wanted, {.type = count_type()});
    for (size_t i = 0; i < zones.size(); ++i) {
      if (column.is_valid(i)) zones[i].statistics.*member = column.values.as<uint64_t>()[i];
    }
  };
  const auto mark_exact = [&](const std::vector<uint32_t>& is_cut, Scalar Statistics::* bound,
                              bool Statistics::* exact) {
    for (Zone& zone : zones) zone.statistics.*exact = is_known(zone.statistics.*bound);
    if (is_cut.empty() || bound_type_->shape() != Shape::kBytes) return;  // Only strings are ever cut.
    const Field as{.type = bool_type()};
    const Column column = decode(*project(table, is_cut), wanted, as);
    for (size_t i = 0; i < zones.size(); ++i) zones[i].statistics.*exact &= scalar_at(column, i, as) == Scalar(false);
  };
  read_bounds(paths_.min, &Statistics::min);
  read_bounds(paths_.max, &Statistics::max);
  if (min_is_exact_) mark_exact(paths_.min_is_cut, &Statistics::min, &Statistics::min_is_exact);
  if (max_is_exact_) mark_exact(paths_.max_is_cut, &Statistics::max, &Statistics::max_is_exact);
  read_counts(paths_.null_count, &Statistics::null_count);
  read_counts(paths_.nan_count, &Statistics::nan_count);
  return zones;
}

}  // namespace tailrace::vortex
