#include "arrow_export.h"

#include "duckdb/common/arrow/arrow_appender.hpp"
#include "duckdb/common/arrow/arrow_converter.hpp"
#include "duckdb/common/arrow/schema_metadata.hpp"
#include "duckdb/common/type_visitor.hpp"
#include "duckdb/function/table/arrow/arrow_duck_schema.hpp"
#include "enums.h"

namespace tailrace::duck {
namespace {

/// Keeps a batch well within 32-bit offsets.
constexpr idx_t kBatchBytes = 64 << 20;

constexpr const char* kIntervalExtension = "tailrace.month_day_nano_interval";

/// The same whatever the session's settings are, so that a file depends only on its rows.
duckdb::ClientProperties lossless_properties(ClientContext& client) {
  duckdb::ClientProperties properties;
  properties.arrow_lossless_conversion = true;
  properties.client_context = client;
  return properties;
}

void check_writable(const std::string& column, const LogicalType& type) {
  duckdb::TypeVisitor::Contains(type, [&](const LogicalType& part) {
    switch (part.id()) {
      case LogicalTypeId::UNION:
      case LogicalTypeId::TUPLE:
      case LogicalTypeId::TYPE:
      case LogicalTypeId::LEGACY_AGGREGATE_STATE:
        throw duckdb::NotImplementedException("Column \"%s\" has the type %s, which a Vortex file cannot hold; cast it",
                                              column, part.ToString());
      default: return false;
    }
  });
}

/// Arrow's intervals count nanoseconds in as many bits as DuckDB's count microseconds.
void check_intervals(const std::string& column, const Value& value) {
  constexpr int64_t kMostMicros = INT64_MAX / duckdb::Interval::NANOS_PER_MICRO;
  if (value.IsNull()) return;
  const auto check_all = [&](const duckdb::vector<Value>& children) {
    for (const Value& child : children) check_intervals(column, child);
  };
  switch (value.type().InternalType()) {
    case duckdb::PhysicalType::LIST: return check_all(duckdb::ListValue::GetChildren(value));
    case duckdb::PhysicalType::ARRAY: return check_all(duckdb::ArrayValue::GetChildren(value));
    case duckdb::PhysicalType::STRUCT: return check_all(duckdb::StructValue::GetChildren(value));
    case duckdb::PhysicalType::INTERVAL: break;
    default: return;
  }
  const int64_t micros = duckdb::IntervalValue::Get(value).micros;
  if (micros > kMostMicros || micros < -kMostMicros) {
    throw duckdb::OutOfRangeException("Column \"%s\" has the INTERVAL %s, whose hours make more than 292 years", column,
                                      value.ToString());
  }
}

std::string extension_of(const ArrowSchema& field) {
  return duckdb::ArrowSchemaMetadata(field.metadata).GetOption(duckdb::ArrowSchemaMetadata::ARROW_EXTENSION_NAME);
}

void store_intervals_as_bytes(ArrowSchema& field) {
  static const auto metadata = duckdb::ArrowSchemaMetadata::ArrowCanonicalType(kIntervalExtension).SerializeMetadata();
  if (std::string_view(field.format) == "tin") {
    field.format = "w:16";
    field.metadata = metadata.get();
  }
  for (ArrowSchema* child : std::span(field.children, field.n_children)) store_intervals_as_bytes(*child);
}

// Without loss, DuckDB gives a boolean as a byte, under the extension arrow.bool8. Other readers would see an integer.

void make_booleans_plain(ArrowSchema& field) {
  if (extension_of(field) == "arrow.bool8") {
    field.format = "b";
    field.metadata = nullptr;
  }
  for (ArrowSchema* child : std::span(field.children, field.n_children)) make_booleans_plain(*child);
}

void pack_booleans(const ArrowSchema& field, ArrowArray& array) {
  for (int64_t i = 0; i < field.n_children; ++i) pack_booleans(*field.children[i], *array.children[i]);
  if (std::string_view(field.format) != "b") return;
  auto* bytes = static_cast<uint8_t*>(const_cast<void*>(array.buffers[1]));
  for (int64_t first = 0; first < array.length; first += 8) {
    unsigned bits = 0;
    for (int64_t bit = 0; bit < std::min<int64_t>(8, array.length - first); ++bit) {
      bits |= unsigned{bytes[first + bit] != 0} << bit;
    }
    bytes[first / 8] = static_cast<uint8_t>(bits);
  }
}

}  // namespace

ArrowExport::ArrowExport(ClientContext& client, const duckdb::vector<duckdb::Identifier>& names,
                         duckdb::vector<LogicalType> types)
    : names_(duckdb::IdentifiersToStrings(names)), types_(std::move(types)) {
  for (size_t i = 0; i < types_.size(); ++i) check_writable(names_[i], types_[i]);
  duckdb::ClientProperties properties = lossless_properties(client);
  duckdb::ArrowConverter::ToArrowSchema(&schema_.arrow_schema, types_, names_, properties);
  make_booleans_plain(schema_.arrow_schema);
  store_intervals_as_bytes(schema_.arrow_schema);
  for (size_t i = 0; i < types_.size(); ++i) {
    const std::optional<std::string> enums = record_enums(types_[i]);
    if (!enums) continue;
    ArrowSchema& field = *schema_.arrow_schema.children[i];
    duckdb::ArrowSchemaMetadata metadata(field.metadata);
    metadata.AddOption(kEnumsKey, *enums);
    field.metadata = metadata_.emplace_back(metadata.SerializeMetadata()).get();
  }
}

std::deque<duckdb::ArrowArrayWrapper> ArrowExport::batches(ClientContext& client,
                                                           duckdb::ColumnDataCollection& rows) const {
  std::deque<duckdb::ArrowArrayWrapper> batches;
  std::optional<duckdb::ArrowAppender> appender;
  const auto finish_batch = [&] {
    ArrowArray& batch = batches.emplace_back().arrow_array = appender->Finalize();
    pack_booleans(schema(), batch);
    appender.reset();
  };
  for (duckdb::DataChunk& chunk : rows.Chunks()) {
    for (size_t i = 0; i < types_.size(); ++i) {
      if (!duckdb::TypeVisitor::Contains(types_[i], LogicalTypeId::INTERVAL)) continue;
      for (idx_t row = 0; row < chunk.size(); ++row) check_intervals(names_[i], chunk.GetValue(i, row));
    }
    if (!appender) {
      appender.emplace(types_, rows.Count(), lossless_properties(client),
                       duckdb::ArrowTypeExtensionData::GetExtensionTypes(client, types_));
    }
    appender->Append(chunk, 0, chunk.size(), chunk.size());
    if (appender->ByteSize() >= kBatchBytes) finish_batch();
  }
  if (appender) finish_batch();
  return batches;
}

void restore_intervals(ArrowSchema& field) {
  if (std::string_view(field.format) == "w:16" && extension_of(field) == kIntervalExtension) {
    field.format = "tin";
    field.metadata = nullptr;
  }
  for (ArrowSchema* child : std::span(field.children, field.n_children)) restore_intervals(*child);
}

}  // namespace tailrace::duck
