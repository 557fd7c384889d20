#include "vortex/write/bloom_filters.h"

#include "array/scalar.h"
#include "vortex/bloom_directory.h"
#include "vortex/write/zones.h"

namespace tailrace::vortex {
namespace {

/// A probe asks hundreds of filters, so each must seldom be wrong. With 16 bits for a value, one in 800 is.
constexpr uint64_t kValuesPerBlock = 16;

/// Adds `hash_at(row)` for each row that is not null.
template <class HashAt>
void add_hashes(const Column& column, const HashAt& hash_at, DistinctHashes& hashes) {
  for (uint64_t row = 0; row < column.size; ++row) {
    if (column.is_valid(row)) hashes.add(hash_at(row));
  }
}

/// NaNs are left out. They have many bit patterns, so they are never probed for.
void add_floats(const Column& column, const Field& field, DistinctHashes& hashes) {
  for (uint64_t row = 0; row < column.size; ++row) {
    const Scalar value = scalar_at(column, row, field);
    if (is_known(value)) hashes.add(bloom_hash_of_float(std::get<double>(value)));
  }
}

void add_integers(const Column& column, const Field& field, DistinctHashes& hashes) {
  const unsigned width = field.width();
  const bool is_signed = field.type->kind == Kind::kDecimal || !is_unsigned(field.type->number);
  visit_unsigned(std::min(width, 8U), [&]<class Low>() {
    const auto hash_at = [&](uint64_t row) {
      const auto low = load<Low>(column.values.data() + row * width);
      const auto extended = static_cast<uint64_t>(int64_t{static_cast<std::make_signed_t<Low>>(low)});
      return bloom_hash_of_integer(is_signed ? extended : low);
    };
    add_hashes(column, hash_at, hashes);
  });
}

void add_values(const Column& column, const Field& field, DistinctHashes& hashes) {
  const Type& type = *field.type;
  if (type.has_float()) return add_floats(column, field, hashes);
  if (type.shape() == Shape::kFixed) return add_integers(column, field, hashes);
  if (type.kind == Kind::kFixedBinary) {
    const std::string_view all = text_of(column.children[0].values.span());
    const auto hash_at = [&](uint64_t row) {
      return bloom_hash_of_bytes(all.substr(row * type.fixed_size, type.fixed_size));
    };
    return add_hashes(column, hash_at, hashes);
  }
  visit_strings(column, [&](const auto& strings) {
    add_hashes(column, [&](uint64_t row) { return bloom_hash_of_bytes(strings[row]); }, hashes);
  });
}

}  // namespace

Buffer build_bloom_filters(const Array& array, const TypePtr& type) {
  Field as = working_form({.type = with_nullable(type, true)});
  as.form.check_utf8 = false;  // Compressing the column has done that.
  std::vector<DistinctHashes> filters(ceil_div(array.size(), kZoneRows));
  std::vector<std::span<const uint64_t>> hashes;
  uint64_t block_count = 1;
  for_each_zone_part(array.all_rows(), [&](RowRange rows) {
    DistinctHashes& filter = filters[hashes.size()];
    add_values(decode(array, rows, as), as, filter);
    hashes.push_back(filter.finish());
    block_count = std::max(block_count, ceil_div(hashes.back().size(), kValuesPerBlock));
  });

  Vector<BloomBlock> blocks(block_count * filters.size(), BloomBlock{});
  for (size_t filter = 0; filter < filters.size(); ++filter) {
    for (const uint64_t hash : hashes[filter]) {
      blocks[BloomBlock::index_for(hash, block_count) * filters.size() + filter].insert(hash);
    }
  }
  return blocks.finish();
}

}  // namespace tailrace::vortex
