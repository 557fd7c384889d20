// The numbers given to ThriftWriter are the ids of fields in parquet.thrift; comments name those that are not plain.
#include "parquet/metadata.h"

#include <numeric>
#include <set>

#include "base/error.h"
#include "base/version.h"
#include "parquet/stored_schema.h"
#include "parquet/thrift.h"

namespace tailrace::parquet {
namespace {

using ThriftType = ThriftWriter::Type;
constexpr int kItem = ThriftWriter::kItem;

enum class BoundaryOrder : uint8_t { kUnordered, kAscending, kDescending };

std::optional<Converted> converted_type(const SchemaElement& element) {
  const auto by_unit = [&](Converted millis, Converted micros) -> std::optional<Converted> {
    if (element.type->unit == TimeUnit::kNano) return std::nullopt;
    return element.type->unit == TimeUnit::kMilli ? millis : micros;
  };
  switch (element.logical) {
    case Logical::kString: return Converted::kUtf8;
    case Logical::kMap: return Converted::kMap;
    case Logical::kList: return Converted::kList;
    case Logical::kDecimal: return Converted::kDecimal;
    case Logical::kDate: return Converted::kDate;
    case Logical::kTime: return by_unit(Converted::kTimeMillis, Converted::kTimeMicros);
    case Logical::kTimestamp: return by_unit(Converted::kTimestampMillis, Converted::kTimestampMicros);
    case Logical::kInteger:
      return static_cast<Converted>(static_cast<int>(Converted::kUint8) + static_cast<int>(element.type->number));
    case Logical::kEnum: return Converted::kEnum;
    case Logical::kJson: return Converted::kJson;
    case Logical::kBson: return Converted::kBson;
    default: return std::nullopt;
  }
}

/// The id of a member of Parquet's union TimeUnit.
int member_for(TimeUnit unit) {
  if (unit == TimeUnit::kMilli) return 1;
  return unit == TimeUnit::kMicro ? 2 : 3;
}

void write_logical_parameters(const SchemaElement& element, ThriftWriter& out) {
  const Type* type = element.type.get();
  switch (element.logical) {
    case Logical::kDecimal:
      out.i32(1, type->scale);
      out.i32(2, type->precision);
      break;
    case Logical::kTime:
    case Logical::kTimestamp:
      out.boolean(1, element.is_utc);
      out.choice(2, member_for(type->unit));
      break;
    case Logical::kInteger:
      out.i8(1, static_cast<int8_t>(8 * width_of(type->number)));
      out.boolean(2, is_signed_integer(type->number));
      break;
    case Logical::kVariant: out.i8(1, 1); break;  // specification_version
    case Logical::kGeometry:
    case Logical::kGeography:
      if (!element.crs.empty()) out.bytes(1, element.crs);
      if (element.edges) out.i32(2, *element.edges);
      break;
    default: break;
  }
}

void write_element(const SchemaElement& element, ThriftWriter& out) {
  if (element.physical) out.enumeration(1, *element.physical);
  if (element.fixed_width != 0) out.i32(2, element.fixed_width);
  if (element.repetition) out.enumeration(3, *element.repetition);
  out.bytes(4, element.name);
  if (!element.physical) out.i32(5, element.children);
  if (const auto converted = converted_type(element)) out.enumeration(6, *converted);
  if (element.logical == Logical::kDecimal) {
    out.i32(7, element.type->scale);
    out.i32(8, element.type->precision);
  }
  if (element.field_id) out.i32(9, *element.field_id);
  if (element.logical == Logical::kNone) return;
  out.structure(
      10, [&] { out.structure(static_cast<int>(element.logical), [&] { write_logical_parameters(element, out); }); });
}

void write_statistics(const Leaf& leaf, const ChunkSummary& chunk, ThriftWriter& out) {
  out.i64(3, chunk.null_count);
  if (chunk.bounds) {
    out.bytes(5, chunk.bounds->max);
    out.bytes(6, chunk.bounds->min);
    out.boolean(7, chunk.bounds->is_max_exact);
    out.boolean(8, chunk.bounds->is_min_exact);
  }
  if (leaf.order == Order::kFloat) out.i64(9, chunk.nan_count);
}

void write_column_metadata(const Leaf& leaf, Codec codec, uint64_t offset, const ChunkSummary& chunk,
                           ThriftWriter& out) {
  std::set<Encoding> encodings{Encoding::kRle};  // That of the levels.
  for (const auto& [kind, count] : chunk.page_counts) encodings.insert(kind.second);

  out.enumeration(1, leaf.physical);
  out.list(2, ThriftType::kI32, encodings, [&](Encoding encoding) { out.enumeration(kItem, encoding); });
  out.list(3, ThriftType::kBytes, leaf.path, [&](const std::string& name) { out.bytes(kItem, name); });
  out.enumeration(4, codec);
  out.i64(5, chunk.entries);
  out.i64(6, chunk.uncompressed_bytes);
  out.i64(7, chunk.stored_bytes);
  out.i64(9, offset + chunk.dictionary_bytes);           // data_page_offset
  if (chunk.dictionary_bytes != 0) out.i64(11, offset);  // dictionary_page_offset
  out.structure(12, [&] { write_statistics(leaf, chunk, out); });
  out.structures(13, chunk.page_counts, [&](const auto& counted) {
    out.enumeration(1, counted.first.first);
    out.enumeration(2, counted.first.second);
    out.i32(3, counted.second);
  });
}

BoundaryOrder boundary_order(Order order, std::span<const PageSummary> pages) {
  bool rises = false;
  bool falls = false;
  const StoredBounds* last = nullptr;
  for (const PageSummary& page : pages) {
    if (!page.bounds) continue;
    if (last) {
      rises = rises || precedes(order, last->min, page.bounds->min) || precedes(order, last->max, page.bounds->max);
      falls = falls || precedes(order, page.bounds->min, last->min) || precedes(order, page.bounds->max, last->max);
    }
    last = &*page.bounds;
  }
  if (!falls) return BoundaryOrder::kAscending;
  return rises ? BoundaryOrder::kUnordered : BoundaryOrder::kDescending;
}

/// Empty unless every page with values has bounds, since the index has no way to leave them out.
std::string column_index(const Leaf& leaf, std::span<const PageSummary> pages) {
  const auto lacks_bounds = [](const PageSummary& page) { return page.has_values && !page.bounds; };
  if (leaf.order == Order::kNone || std::ranges::any_of(pages, lacks_bounds)) return {};
  ThriftWriter out;
  out.list(1, ThriftType::kBool, pages, [&](const PageSummary& page) { out.boolean(kItem, !page.has_values); });
  out.list(2, ThriftType::kBytes, pages,
           [&](const auto& page) { out.bytes(kItem, page.bounds ? page.bounds->min : ""); });
  out.list(3, ThriftType::kBytes, pages,
           [&](const auto& page) { out.bytes(kItem, page.bounds ? page.bounds->max : ""); });
  out.enumeration(4, boundary_order(leaf.order, pages));
  out.list(5, ThriftType::kI64, pages, [&](const PageSummary& page) { out.i64(kItem, page.null_count); });
  if (leaf.order == Order::kFloat) {
    out.list(8, ThriftType::kI64, pages, [&](const PageSummary&) { out.i64(kItem, 0); });  // With bounds, no NaNs.
  }
  return out.finish();
}

std::string offset_index(uint64_t offset, std::span<const PageSummary> pages) {
  ThriftWriter out;
  out.structures(1, pages, [&](const PageSummary& page) {
    out.i64(1, offset);
    out.i32(2, page.stored_bytes);
    out.i64(3, page.first_row);
    offset += page.stored_bytes;
  });
  return out.finish();
}

}  // namespace

std::string serialize(const PageHeader& header) {
  const bool is_data = header.type == PageType::kData;
  ThriftWriter out;
  out.enumeration(1, header.type);
  out.i32(2, header.uncompressed_bytes);
  out.i32(3, header.stored_bytes);
  out.i32(4, static_cast<int32_t>(header.crc));
  out.structure(is_data ? 5 : 7, [&] {
    out.i32(1, header.entries);
    out.enumeration(2, header.encoding);
    if (!is_data) return;
    out.enumeration(3, Encoding::kRle);  // Of both kinds of levels.
    out.enumeration(4, Encoding::kRle);
  });
  return out.finish();
}

std::string serialize_bloom_header(uint64_t bytes) {
  ThriftWriter out;
  out.i32(1, bytes);
  out.choice(2, 1);  // Split blocks.
  out.choice(3, 1);  // xxHash.
  out.choice(4, 1);  // No compression.
  return out.finish();
}

void Footer::add_chunk(uint64_t offset, ChunkSummary summary, std::span<const PageSummary> pages) {
  const auto append = [](std::string& section, const std::string& index) {
    section += index;
    return Extent{section.size() - index.size(), index.size()};
  };
  const Leaf& leaf = schema_.leaves[chunks_.size() % schema_.leaves.size()];
  const Extent columns = append(column_indexes_, column_index(leaf, pages));
  const Extent offsets = append(offset_indexes_, offset_index(offset + summary.dictionary_bytes, pages));
  chunks_.push_back({offset, std::move(summary), columns, offsets});
}

void Footer::add_bloom_filter(size_t leaf, uint64_t offset, uint64_t bytes) {
  chunks_[chunks_.size() - schema_.leaves.size() + leaf].bloom_filter = {offset, bytes};
}

void Footer::write(SinkWriter& out) const {
  const std::string metadata = serialize_metadata(out.position());
  if (metadata.size() > INT32_MAX) {
    fail(ErrorCode::kLimit, "the Parquet footer would pass 2 GiB; write larger row groups or several files");
  }
  const uint32_t size = metadata.size();
  out.write(bytes_of(column_indexes_));
  out.write(bytes_of(offset_indexes_));
  out.write(bytes_of(metadata));
  out.write(std::as_bytes(std::span(&size, 1)));
  out.write(bytes_of(kMagic));
}

/// For each leaf, a bound on the distinct values in any of its chunks.
std::vector<uint64_t> Footer::most_distinct_values() const {
  std::vector<uint64_t> most(schema_.leaves.size());
  for (size_t i = 0; i < chunks_.size(); ++i) {
    const ChunkSummary& chunk = chunks_[i].summary;
    const bool has_plain_pages = chunk.page_counts.contains({PageType::kData, Encoding::kPlain});
    const uint64_t distinct = chunk.dictionary_entries + (has_plain_pages ? chunk.entries - chunk.null_count : 0);
    most[i % most.size()] = std::max(most[i % most.size()], distinct);
  }
  return most;
}

std::string Footer::serialize_metadata(uint64_t indexes_offset) const {
  ThriftWriter out;
  const Chunk* next = chunks_.data();
  const auto write_row_group = [&](uint64_t rows) {
    const std::span<const Chunk> chunks(next, schema_.leaves.size());
    uint64_t uncompressed_bytes = 0;
    uint64_t stored_bytes = 0;
    out.structures(1, schema_.leaves, [&](const Leaf& leaf) {
      const Chunk& chunk = *next++;
      uncompressed_bytes += chunk.summary.uncompressed_bytes;
      stored_bytes += chunk.summary.stored_bytes;
      out.i64(2, 0);  // file_offset, which is required but no longer used.
      out.structure(3, [&] {
        write_column_metadata(leaf, codec_, chunk.offset, chunk.summary, out);
        if (chunk.bloom_filter.size == 0) return;
        out.i64(14, chunk.bloom_filter.offset);
        out.i32(15, chunk.bloom_filter.size);
      });
      out.i64(4, indexes_offset + column_indexes_.size() + chunk.offset_index.offset);
      out.i32(5, chunk.offset_index.size);
      if (chunk.column_index.size == 0) return;
      out.i64(6, indexes_offset + chunk.column_index.offset);
      out.i32(7, chunk.column_index.size);
    });
    out.i64(2, uncompressed_bytes);
    out.i64(3, rows);
    if (!chunks.empty()) out.i64(5, chunks.front().offset);
    out.i64(6, stored_bytes);
  };

  out.i32(1, 1);  // version
  out.structures(2, schema_.elements, [&](const SchemaElement& element) { write_element(element, out); });
  out.i64(3, std::reduce(group_rows_.begin(), group_rows_.end()));
  out.structures(4, group_rows_, write_row_group);
  out.structures(5, file_metadata(schema_, most_distinct_values(), group_rows_.size()), [&](const auto& entry) {
    out.bytes(1, entry.first);
    out.bytes(2, entry.second);
  });
  // parquet-java distrusts the bounds of strings unless created_by has this very form.
  out.bytes(6, format("tailrace version {0} (build {0})", version()));
  out.list(7, ThriftType::kStruct, schema_.leaves, [&](const Leaf&) { out.choice(kItem, 1); });  // TYPE_ORDER
  return out.finish();
}

}  // namespace tailrace::parquet
