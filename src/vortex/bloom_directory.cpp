#include "vortex/bloom_directory.h"

#include <xxhash.h>

#include "base/error.h"
#include "codecs/protobuf.h"
#include "kernels/xxh3.h"
#include "vortex/checksums.h"

namespace tailrace::vortex {
namespace {

constexpr const char* kDirectoryName = "the directory of Bloom filters";

// The fields of the directory's message, and those of a column's.
constexpr uint64_t kDirectoryColumns = 1;
enum BloomColumnField : uint8_t { kColumnPath = 1, kFilterRows, kGroupRows, kGroupSegments };

std::string with_checksum_of(ByteSpan covered, std::string_view rest) {
  const uint64_t checksum = kernels::xxh3(covered);
  return std::string(text_of(std::as_bytes(std::span(&checksum, 1)))).append(rest);
}

std::string serialize_column(const BloomColumn& column) {
  std::vector<uint64_t> rows;
  std::vector<uint64_t> segments;
  for (const BloomGroup& group : column.groups) {
    rows.push_back(group.rows.size());
    segments.push_back(group.segment);
  }
  ProtoWriter message;
  message.packed(kColumnPath, std::vector<uint64_t>(column.path.begin(), column.path.end()));
  message.integer(kFilterRows, column.filter_rows).packed(kGroupRows, rows).packed(kGroupSegments, segments);
  return message.finish();
}

ColumnPath parse_path(const ProtoReader& message, const Field& schema) {
  ColumnPath path;
  const Type* type = schema.type.get();
  for (const uint64_t index : message.integers(kColumnPath)) {
    if (type->kind != Kind::kStruct || index >= type->fields.size()) fail_corrupt("there is no field {}", index);
    type = type->fields[index].type.get();
    path.push_back(index);
  }
  if (path.empty()) fail_corrupt("a column has no path");
  return path;
}

BloomColumn parse_column(const ProtoReader& message, const Footer& footer, const Field& schema, uint64_t file_rows) {
  BloomColumn column{.path = parse_path(message, schema), .filter_rows = message.integer(kFilterRows)};
  const std::vector<uint64_t> rows = message.integers(kGroupRows);
  const std::vector<uint64_t> segments = message.integers(kGroupSegments);
  if (column.filter_rows == 0 || column.filter_rows > UINT32_MAX || rows.size() != segments.size()) {
    fail_corrupt("found {} groups with {} segments, and {} rows to a filter", rows.size(), segments.size(),
                 column.filter_rows);
  }
  uint64_t end = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == 0 || rows[i] > file_rows - end) fail_corrupt("group {} cannot have {} rows", i, rows[i]);
    if (segments[i] >= footer.segment_count()) fail_corrupt("there is no segment {}", segments[i]);
    const BloomGroup group{{end, end + rows[i]}, static_cast<uint32_t>(segments[i])};
    const uint64_t bytes = footer.segment(group.segment).length;
    const uint64_t filters = column.filter_count(group);
    if (bytes == 0 || bytes % (filters * sizeof(BloomBlock)) != 0) {
      fail_corrupt("the {} bytes of segment {} cannot be {} filters", bytes, group.segment, filters);
    }
    column.groups.push_back(group);
    end = group.rows.end;
  }
  if (end != file_rows) fail_corrupt("the groups have {} rows, expected {}", end, file_rows);
  return column;
}

}  // namespace

std::string serialize_bloom_directory(std::span<const BloomColumn> columns, ByteSpan footer) {
  ProtoWriter message;
  for (const BloomColumn& column : columns) message.bytes(kDirectoryColumns, serialize_column(column));
  const std::string tied = with_checksum_of(footer, message.finish());
  return with_checksum_of(bytes_of(tied), tied);
}

std::vector<BloomColumn> parse_bloom_directory(const Footer& footer, const Field& schema, uint64_t file_rows) {
  const std::optional<Buffer> stored = footer.user_metadata(kBloomFiltersKey);
  if (!stored) return {};
  Bytes rest(stored->span(), kDirectoryName);
  const auto of_directory = rest.take<uint64_t>();
  expect_checksum(kDirectoryName, of_directory, kernels::xxh3(rest.span()));
  if (rest.take<uint64_t>() != kernels::xxh3(footer.specs.span())) return {};

  const auto parse_columns = [&] {
    std::vector<BloomColumn> columns;
    for (const ProtoReader& message : ProtoReader(rest.span()).messages(kDirectoryColumns)) {
      columns.push_back(parse_column(message, footer, schema, file_rows));
    }
    return columns;
  };
  return at_place([] { return kDirectoryName; }, parse_columns);
}

uint64_t bloom_hash_of_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

uint64_t bloom_hash_of_integer(uint64_t low_bits) { return XXH3_64bits(&low_bits, sizeof(low_bits)); }

uint64_t bloom_hash_of_float(double value) {
  return bloom_hash_of_integer(value == 0 ? 0 : std::bit_cast<uint64_t>(value));
}

}  // namespace tailrace::vortex
