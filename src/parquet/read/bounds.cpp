#include "parquet/read/bounds.h"

#include <cmath>

#include "array/scalar.h"

namespace tailrace::parquet::read {
namespace {

bool is_bytes(const Leaf& leaf) { return leaf.physical == Physical::kByteArray || leaf.physical == Physical::kFixed; }

/// Whether the values compare as the physical ones do when those are taken as signed, which is what every writer did
/// before orders were defined.
bool has_signed_order(const Leaf& leaf) {
  if (is_bytes(leaf) || leaf.physical == Physical::kInt96) return false;
  return !leaf.type->has_integer() || !is_unsigned(leaf.type->number);
}

/// Whether the writer compared such values in the order that its file names.
bool keeps_order(const Writer& writer, const Leaf& leaf) {
  if (has_signed_order(leaf)) return true;
  if (writer.is_before("parquet-mr", 1, 10) || writer.is_before("parquet-cpp", 1, 3)) return false;
  // Arrow C++ called itself parquet-cpp until release 4, which is also when it stopped comparing decimals as bytes.
  if (leaf.type->kind == Kind::kDecimal && writer.is("parquet-cpp")) return false;
  // Early releases did the same, and compared unsigned integers as signed.
  return leaf.type->shape() != Shape::kFixed || !writer.is_before("parquet-rs", 20);
}

bool has_known_order(const Leaf& leaf, ColumnOrder order) {
  if (leaf.physical == Physical::kInt96 || !has_order(*leaf.type) || !leaf.has_order_of_type) return false;
  return order == ColumnOrder::kOfType || (order == ColumnOrder::kTotalOfFloats && leaf.type->has_float());
}

bool counts_nulls_rightly(const Writer& writer, const Leaf& leaf) {
  // Writers have differed on whether the nulls of the structs around a leaf count.
  if (!leaf.is_top_level) return writer.is("tailrace");
  // Before release 6, Arrow C++ counted the nulls of a dictionary's entries in place of its rows'.
  return !leaf.is_declared_dictionary || !(writer.is("parquet-cpp") || writer.is_before("parquet-cpp-arrow", 6));
}

std::optional<uint64_t> plausible_count(std::optional<int64_t> count, uint64_t rows) {
  return count && static_cast<uint64_t>(*count) <= rows ? std::optional<uint64_t>(count) : std::nullopt;
}

Scalar float_bound(std::string_view bytes) {
  const double value = bytes.size() == sizeof(double)  ? load<double>(bytes.data())
                       : bytes.size() == sizeof(float) ? load<float>(bytes.data())
                                                       : half_to_float(load<uint16_t>(bytes.data()));
  return std::isnan(value) ? Scalar() : value;
}

Scalar integer_bound(std::string_view bytes, const Type& type) {
  if (type.kind == Kind::kDecimal) return Int256::from_bytes(bytes.data(), bytes.size());
  if (!is_unsigned(type.number)) {
    const Int256 value = Int256::from_bytes(bytes.data(), bytes.size());
    return value.fits(type.width()) ? value : Scalar();
  }
  const uint64_t value = bytes.size() == 8 ? load<uint64_t>(bytes.data()) : load<uint32_t>(bytes.data());
  return value <= low_bits(8 * type.width()) ? Int256(value) : Scalar();
}

Scalar big_endian_bound(std::string_view bytes) {
  if (bytes.empty() || bytes.size() > sizeof(Int256)) return {};
  const std::string reversed(bytes.rbegin(), bytes.rend());
  return Int256::from_bytes(reversed.data(), reversed.size());
}

}  // namespace

StatisticsReader::StatisticsReader(const Leaf& leaf, ColumnOrder order, const Writer& writer)
    : leaf_(leaf),
      trusts_bounds_(has_known_order(leaf, order) && keeps_order(writer, leaf)),
      trusts_signed_bounds_(has_known_order(leaf, ColumnOrder::kOfType) && has_signed_order(leaf)),
      trusts_null_counts_(counts_nulls_rightly(writer, leaf)) {}

Statistics StatisticsReader::of_chunk(const StoredStatistics& stored, uint64_t rows) const {
  Statistics found = counts(stored, rows);
  if (trusts_bounds_) set_bounds(stored.min, stored.max, found);
  if (!is_known(found.min) && trusts_signed_bounds_) set_bounds(stored.signed_min, stored.signed_max, found);
  if (!is_known(found.min)) return found;

  // Bytes may have been shortened unless the file says otherwise. A zero may stand for the other zero.
  const auto is_exact = [&](const Scalar& bound, std::optional<bool> declared) {
    return declared.value_or(!is_bytes(leaf_)) && bound != Scalar(0.0) && !leaf_.is_declared_dictionary;
  };
  found.min_is_exact = is_exact(found.min, stored.min_is_exact);
  found.max_is_exact = is_exact(found.max, stored.max_is_exact);
  return found;
}

Statistics StatisticsReader::of_page(const PageStatistics& page, uint64_t rows) const {
  Statistics found = counts(page.statistics, rows);
  // A writer that kept no statistics may mark every page as one of nulls, so the mark and the count have to agree.
  if (found.null_count && (found.null_count == rows) == page.has_values) return {};
  if (page.has_values && trusts_bounds_) set_bounds(page.statistics.min, page.statistics.max, found);
  return found;
}

Statistics StatisticsReader::counts(const StoredStatistics& stored, uint64_t rows) const {
  Statistics found;
  if (leaf_.type->kind == Kind::kNull) {
    found.null_count = rows;
  } else if (leaf_.max_definition == 0) {
    found.null_count = 0;
  } else if (trusts_null_counts_) {
    found.null_count = plausible_count(stored.null_count, rows);
  }
  if (leaf_.type->has_float()) found.nan_count = plausible_count(stored.nan_count, rows);
  return found;
}

/// A writer that let a NaN become one bound may have lost values from the other, so it is both or neither.
void StatisticsReader::set_bounds(std::optional<std::string_view> min, std::optional<std::string_view> max,
                                  Statistics& found) const {
  if (!min || !max) return;
  Scalar least = value_of(*min);
  Scalar greatest = value_of(*max);
  if (!is_known(least) || !is_known(greatest) || least > greatest) return;
  found.min = least == Scalar(0.0) ? Scalar(-0.0) : std::move(least);
  found.max = greatest == Scalar(0.0) ? Scalar(0.0) : std::move(greatest);
}

Scalar StatisticsReader::value_of(std::string_view bytes) const {
  const Type& type = *leaf_.type;
  if (type.kind == Kind::kBool) return bytes.size() == 1 ? Scalar(bytes[0] != 0) : Scalar();
  if (leaf_.width != 0 && bytes.size() != leaf_.width) return {};
  if (type.has_float()) return float_bound(bytes);
  if (!is_bytes(leaf_)) return integer_bound(bytes, type);
  return type.kind == Kind::kDecimal ? big_endian_bound(bytes) : std::string(bytes);
}

}  // namespace tailrace::parquet::read
