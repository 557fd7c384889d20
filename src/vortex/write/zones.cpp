#include "vortex/write/zones.h"

#include "array/summarize.h"
#include "base/assert.h"
#include "compress/compressor.h"
#include "values/short_bounds.h"
#include "vortex/layout_fields.h"
#include "vortex/write/bounds.h"

namespace tailrace::vortex {
namespace {

/// A zone map is small, and is decoded before anything else can be. Every edition has these.
constexpr Schemes kTableSchemes{Scheme::kPacking, Scheme::kRunEnd, Scheme::kFsst};

Field nullable_like(const Field& field) { return compression_form({.type = with_nullable(field.type, true)}); }

/// A row for each zone. Readers derive its fields from the layout's metadata, so their names are not stored.
class ZoneTable {
 public:
  ZoneTable(const Field& field, std::span<const Statistics> zones) : bound_field_(nullable_like(field)), zones_(zones) {
    for (const Statistics& zone : zones) {
      max_.append(upper_bound_for(zone.max, *field.type));
      min_.append(lower_bound_for(zone.min, *field.type));
    }
  }

  /// In the order of zoned_metadata().
  StoredNode store_zoned() {
    if (bound_field_.type->shape() == Shape::kBytes) {
      add_bounded_max();
    } else {
      add(bound_field_, max_.values);
    }
    add(bound_field_, min_.values);
    if (bound_field_.type->has_float()) add_counts(&Statistics::nan_count);
    add_counts(&Statistics::null_count);
    return compress();
  }

  /// In the order of the bits of legacy_metadata().
  StoredNode store_legacy() {
    for (const Bounds* bounds : {&max_, &min_}) {
      add(bound_field_, bounds->values);
      add({.type = bool_type()}, bounds->inexact);
    }
    add_counts(&Statistics::null_count);
    if (bound_field_.type->has_float()) add_counts(&Statistics::nan_count);
    return compress();
  }

 private:
  struct Bounds {
    std::vector<Scalar> values;
    std::vector<Scalar> inexact;

    void append(Bound bound) {
      values.push_back(std::move(bound.value));
      inexact.emplace_back(!bound.is_exact);
    }
  };

  void add(const Field& field, std::span<const Scalar> values) {
    fields_.push_back(field);
    columns_.push_back(column_of_scalars(values, field));
  }

  void add_counts(std::optional<uint64_t> Statistics::* count) {
    std::vector<Scalar> counts;
    for (const Statistics& zone : zones_) counts.emplace_back(Int256(*(zone.*count)));
    add({.type = number_type(NumberType::kU64, true)}, counts);
  }

  /// A struct that is null for a zone without values, of the bound and of whether none could be found.
  void add_bounded_max() {
    Bitmap has_values(zones_.size(), false);
    std::vector<Scalar> unknown;
    for (size_t zone = 0; zone < zones_.size(); ++zone) {
      has_values.set(zone, is_known(zones_[zone].max));
      unknown.emplace_back(!is_known(max_.values[zone]));
    }
    const Field flag{.type = bool_type()};
    Column pairs{.size = zones_.size(), .null_count = zones_.size() - has_values.view().count_set()};
    if (pairs.null_count != 0) pairs.validity = has_values.finish();
    pairs.children = {column_of_scalars(max_.values, bound_field_), column_of_scalars(unknown, flag)};
    fields_.push_back({.type = struct_type({bound_field_, flag}, true)});
    columns_.push_back(std::move(pairs));
  }

  StoredNode compress() {
    const Field table{.type = struct_type(std::move(fields_))};
    return Compressor(table, kTableSchemes).compress({.size = zones_.size(), .children = std::move(columns_)});
  }

  Field bound_field_;
  std::span<const Statistics> zones_;
  Bounds max_;
  Bounds min_;
  std::vector<Field> fields_;
  std::vector<Column> columns_;
};

StoredNode store_zoned_table(const Field& field, std::span<const Statistics> zones) {
  return ZoneTable(field, zones).store_zoned();
}

StoredNode store_legacy_table(const Field& field, std::span<const Statistics> zones) {
  return ZoneTable(field, zones).store_legacy();
}

template <class T>
std::string raw_bytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string zoned_metadata(const Type& type) {
  ProtoWriter message;
  message.integer(kZonedZoneRows, kZoneRows);
  const auto add = [&](std::string_view id, std::string_view options) {
    message.bytes(kZonedAggregates, ProtoWriter().bytes(kAggregateId, id).bytes(kAggregateOptions, options).finish());
  };
  if (type.shape() == Shape::kBytes) {
    add("vortex.bounded_max", raw_bytes(uint64_t{kBoundBytes}));
    add("vortex.bounded_min", raw_bytes(uint64_t{kBoundBytes}));
  } else {
    const std::string skip_nans = ProtoWriter().integer(kBoundSkipsNans, 1).finish();
    add("vortex.max", skip_nans);
    add("vortex.min", skip_nans);
  }
  if (type.has_float()) add("vortex.nan_count", "");
  add("vortex.null_count", "");
  return raw_bytes(kZonedVersion) + message.finish();
}

std::string legacy_metadata(const Type& type) {
  enum Bit : uint16_t { kMax = 1 << 3, kMin = 1 << 4, kNullCount = 1 << 6, kNanCount = 1 << 8 };
  const uint16_t bits = kMax | kMin | kNullCount | (type.has_float() ? kNanCount : 0);
  return raw_bytes(uint32_t{kZoneRows}) + raw_bytes(bits);
}

std::string scalar_message(const Scalar& scalar, const Field& field) {
  return is_known(scalar) ? serialize_scalar(column_of_scalars({&scalar, 1}, field), 0, field) : std::string();
}

}  // namespace

struct ZoneMapFormat {
  const char* layout_id;
  std::string (*metadata)(const Type& type);
  StoredNode (*store_table)(const Field& field, std::span<const Statistics> zones);
};

constexpr ZoneMapFormat kZonedFormat{"vortex.zoned", zoned_metadata, store_zoned_table};
constexpr ZoneMapFormat kLegacyFormat{"vortex.stats", legacy_metadata, store_legacy_table};

ZoneMapWriter::ZoneMapWriter(const Field& field, Edition edition, size_t most_held)
    : field_(field), format_(edition < Edition::kCore202608_0 ? &kLegacyFormat : &kZonedFormat), most_held_(most_held) {
  TAILRACE_ASSERT(most_held > 0);
}

void ZoneMapWriter::add(const Zone& part, ContainerWriter& file) {
  if (part.rows.begin % kZoneRows == 0) {
    if (held_.size() == most_held_) write_table(file);
    held_.emplace_back();
  }
  merge_summary(held_.back(), part.statistics);
}

void ZoneMapWriter::write_table(ContainerWriter& file) {
  tables_.push_back(file.write_segment(format_->store_table(field_, held_), held_.size()));
  held_.clear();
}

LayoutNode ZoneMapWriter::finish(LayoutNode data, ContainerWriter& file) {
  const uint64_t rows = data.rows;
  if (rows <= kZoneRows) return data;
  write_table(file);
  return pair_layout(format_->layout_id, rows, format_->metadata(*field_.type), std::move(data),
                     chunked_layout(std::move(tables_)));
}

StoredStatistics stored_statistics(const Statistics& total, const Field& field) {
  StoredStatistics stored{.null_count = total.null_count.value_or(0), .nan_count = total.nan_count};
  if (!has_stored_bounds(*field.type)) return stored;
  const Field bound_field = nullable_like(field);
  const Bound min = lower_bound_for(total.min, *bound_field.type);
  const Bound max = upper_bound_for(total.max, *bound_field.type);
  stored.min = scalar_message(min.value, bound_field);
  stored.max = scalar_message(max.value, bound_field);
  stored.min_is_exact = min.is_exact;
  stored.max_is_exact = max.is_exact;
  return stored;
}

}  // namespace tailrace::vortex
