// The numbers in the switches are the ids of fields in parquet.thrift.
#include "parquet/read/metadata.h"

#include "base/error.h"

namespace tailrace::parquet::read {
namespace {

uint64_t size_from(std::optional<int64_t> value, const char* what, uint64_t most = INT64_MAX) {
  if (!value) fail_corrupt("{} is missing", what);
  if (static_cast<uint64_t>(*value) > most) fail_corrupt("{} is {}", what, *value);
  return *value;
}

uint32_t size32_from(std::optional<int64_t> value, const char* what) { return size_from(value, what, INT32_MAX); }

/// The result may be a value that has no name here, which is refused where it matters.
template <class Enum>
Enum enum_from(std::optional<int64_t> value, const char* what) {
  return static_cast<Enum>(size_from(value, what, UINT8_MAX));
}

std::optional<TimeUnit> parse_time_unit(ThriftReader& in) {
  switch (in.member()) {
    case 1: return TimeUnit::kMilli;
    case 2: return TimeUnit::kMicro;
    case 3: return TimeUnit::kNano;
    default: return std::nullopt;
  }
}

void parse_logical_parameter(ThriftReader& in, int64_t id, Annotation& annotation) {
  switch (annotation.logical) {
    case Logical::kDecimal:
      if (id == 1) annotation.scale = in.integer().value_or(0);
      if (id == 2) annotation.precision = in.integer().value_or(0);
      break;
    case Logical::kTime:
    case Logical::kTimestamp:
      if (id == 1) annotation.is_utc = in.boolean().value_or(false);
      if (id == 2) annotation.unit = parse_time_unit(in);
      break;
    case Logical::kInteger:
      if (id == 1) annotation.bits = in.integer().value_or(0);
      if (id == 2) annotation.is_signed = in.boolean().value_or(true);
      break;
    case Logical::kGeometry:
    case Logical::kGeography:
      if (id == 1) annotation.crs = in.bytes().value_or("");
      if (id == 2) annotation.edges = in.integer().value_or(0);
      break;
    default: break;
  }
}

Annotation parse_logical_type(ThriftReader& in) {
  Annotation annotation;
  in.structure([&](int64_t member) {
    annotation.logical = static_cast<Logical>(member);
    in.structure([&](int64_t id) { parse_logical_parameter(in, id, annotation); });
  });
  return annotation;
}

Annotation annotation_of(Converted converted, int64_t precision, int64_t scale) {
  if (converted >= Converted::kUint8 && converted <= Converted::kInt64) {
    const int index = static_cast<int>(converted) - static_cast<int>(Converted::kUint8);
    return {.logical = Logical::kInteger, .bits = 8 << index % 4, .is_signed = index >= 4};
  }
  switch (converted) {
    case Converted::kUtf8: return {.logical = Logical::kString};
    case Converted::kMap:
    case Converted::kMapKeyValue: return {.logical = Logical::kMap};
    case Converted::kList: return {.logical = Logical::kList};
    case Converted::kEnum: return {.logical = Logical::kEnum};
    case Converted::kDecimal: return {.logical = Logical::kDecimal, .precision = precision, .scale = scale};
    case Converted::kDate: return {.logical = Logical::kDate};
    case Converted::kTimeMillis: return {.logical = Logical::kTime, .is_utc = true, .unit = TimeUnit::kMilli};
    case Converted::kTimeMicros: return {.logical = Logical::kTime, .is_utc = true, .unit = TimeUnit::kMicro};
    case Converted::kTimestampMillis: return {.logical = Logical::kTimestamp, .is_utc = true, .unit = TimeUnit::kMilli};
    case Converted::kTimestampMicros: return {.logical = Logical::kTimestamp, .is_utc = true, .unit = TimeUnit::kMicro};
    case Converted::kJson: return {.logical = Logical::kJson};
    case Converted::kBson: return {.logical = Logical::kBson};
    case Converted::kInterval: return {.is_interval = true};
    default: return {};
  }
}

StoredStatistics parse_statistics(ThriftReader& in) {
  StoredStatistics found;
  in.structure([&](int64_t id) {
    switch (id) {
      case 1: found.signed_max = in.bytes(); break;
      case 2: found.signed_min = in.bytes(); break;
      case 3: found.null_count = in.integer(); break;
      case 5: found.max = in.bytes(); break;
      case 6: found.min = in.bytes(); break;
      case 7: found.max_is_exact = in.boolean(); break;
      case 8: found.min_is_exact = in.boolean(); break;
      case 9: found.nan_count = in.integer(); break;
      default: break;
    }
  });
  return found;
}

/// The last bit stands for every encoding from 31 on.
uint32_t encoding_bit(std::optional<int64_t> encoding) {
  return uint32_t{1} << std::min<uint64_t>(encoding.value_or(31), 31);
}

uint32_t parse_data_encodings(ThriftReader& in) {
  uint32_t encodings = 0;
  in.list([&] {
    std::optional<int64_t> type;
    std::optional<int64_t> encoding;
    in.structure([&](int64_t id) {
      if (id == 1) type = in.integer();
      if (id == 2) encoding = in.integer();
    });
    if (type != static_cast<int64_t>(PageType::kDictionary)) encodings |= encoding_bit(encoding);
  });
  return encodings;
}

void parse_column_metadata(ThriftReader& in, ChunkMetadata& chunk) {
  std::optional<int64_t> codec;
  std::optional<int64_t> entries;
  std::optional<int64_t> stored_bytes;
  std::optional<int64_t> data_page;
  int64_t dictionary_page = 0;
  in.structure([&](int64_t id) {
    switch (id) {
      case 2: in.list([&] { chunk.encodings |= encoding_bit(in.integer()); }); break;
      case 4: codec = in.integer(); break;
      case 5: entries = in.integer(); break;
      case 6: chunk.inflated_bytes = std::max<int64_t>(in.integer().value_or(0), 0); break;
      case 7: stored_bytes = in.integer(); break;
      case 9: data_page = in.integer(); break;
      case 11: dictionary_page = in.integer().value_or(0); break;
      case 12: chunk.statistics = parse_statistics(in); break;
      case 13: chunk.data_encodings = parse_data_encodings(in); break;
      case 14: chunk.bloom_filter = in.integer(); break;
      case 15: chunk.bloom_filter_bytes = in.integer().value_or(0); break;
      default: break;
    }
  });
  chunk.codec = enum_from<Codec>(codec, "a chunk's codec");
  chunk.entries = size_from(entries, "a chunk's number of values");
  chunk.first_data_page = size_from(data_page, "the offset of a chunk's first data page");
  // Some writers give zero for a dictionary that there is not, and some start the data pages with the dictionary.
  const bool starts_earlier = dictionary_page > 0 && dictionary_page < *data_page;
  chunk.pages = {starts_earlier ? static_cast<uint64_t>(dictionary_page) : chunk.first_data_page,
                 size_from(stored_bytes, "a chunk's size")};
}

/// Reads the struct that a page has for its type.
void parse_page_details(ThriftReader& in, PageType type, PageHeader& header) {
  const int64_t encoding_id = type == PageType::kDataV2 ? 4 : 2;
  std::optional<int64_t> entries;
  std::optional<int64_t> encoding;
  in.structure([&](int64_t id) {
    if (id == 1) entries = in.integer();
    if (id == encoding_id) encoding = in.integer();
    if (type == PageType::kData) {
      if (id == 3) header.definition_encoding = enum_from<Encoding>(in.integer(), "the encoding of levels");
      if (id == 4) header.repetition_encoding = enum_from<Encoding>(in.integer(), "the encoding of levels");
    } else if (type == PageType::kDataV2) {
      if (id == 5) header.definition_bytes = size32_from(in.integer(), "the size of levels");
      if (id == 6) header.repetition_bytes = size32_from(in.integer(), "the size of levels");
      if (id == 7) header.is_compressed = in.boolean().value_or(true);
    }
  });
  header.entries = size32_from(entries, "a page's number of values");
  header.encoding = enum_from<Encoding>(encoding, "a page's encoding");
}

PageHeader parse_whole_page_header(ThriftReader& in) {
  PageHeader header;
  std::optional<int64_t> type;
  std::optional<int64_t> inflated_bytes;
  std::optional<int64_t> stored_bytes;
  std::optional<PageType> detailed;
  in.structure([&](int64_t id) {
    switch (id) {
      case 1: type = in.integer(); break;
      case 2: inflated_bytes = in.integer(); break;
      case 3: stored_bytes = in.integer(); break;
      case 4: header.crc = in.integer(); break;
      case 5: parse_page_details(in, detailed.emplace(PageType::kData), header); break;
      case 7: parse_page_details(in, detailed.emplace(PageType::kDictionary), header); break;
      case 8: parse_page_details(in, detailed.emplace(PageType::kDataV2), header); break;
      default: break;
    }
  });
  header.header_bytes = in.position();
  header.type = enum_from<PageType>(type, "a page's type");
  header.inflated_bytes = size32_from(inflated_bytes, "a page's inflated size");
  header.stored_bytes = size32_from(stored_bytes, "a page's size");
  if (detailed ? detailed != header.type : header.has_data() || header.type == PageType::kDictionary) {
    fail_corrupt("a page's header does not suit its type, {}", *type);
  }
  return header;
}

}  // namespace

SchemaElement parse_schema_element(ThriftReader& in) {
  SchemaElement element;
  std::optional<std::string_view> name;
  std::optional<int64_t> converted;
  int64_t precision = 0;
  int64_t scale = 0;
  in.structure([&](int64_t id) {
    switch (id) {
      case 1: element.physical = static_cast<Physical>(size_from(in.integer(), "a physical type", 7)); break;
      case 2: element.fixed_width = std::clamp<int64_t>(in.integer().value_or(0), 0, INT32_MAX); break;
      case 3: element.repetition = static_cast<Repetition>(size_from(in.integer(), "a repetition", 2)); break;
      case 4: name = in.bytes(); break;
      case 5: element.children = size32_from(in.integer(), "a group's number of fields"); break;
      case 6: converted = in.integer(); break;
      case 7: scale = in.integer().value_or(0); break;
      case 8: precision = in.integer().value_or(0); break;
      case 9: element.field_id = in.integer(); break;
      case 10: element.annotation = parse_logical_type(in); break;
      default: break;
    }
  });
  if (!name) fail_corrupt("a field of the schema has no name");
  element.name = *name;
  if (element.children > 0) element.physical.reset();
  // Some writers put the logical type UNKNOWN beside INTERVAL, which has none of its own.
  const bool is_interval = converted == static_cast<int64_t>(Converted::kInterval);
  if (converted && *converted >= 0 && *converted <= UINT8_MAX &&
      (element.annotation.logical == Logical::kNone || is_interval)) {
    element.annotation = annotation_of(static_cast<Converted>(*converted), precision, scale);
  }
  return element;
}

ChunkMetadata parse_chunk_metadata(ByteSpan bytes) {
  ThriftReader in(bytes, "a chunk's metadata");
  ChunkMetadata chunk;
  bool is_described = false;
  const auto position = [&] { return static_cast<uint64_t>(in.integer().value_or(0)); };
  in.structure([&](int64_t id) {
    switch (id) {
      case 1:
        if (in.bytes().value_or("").empty()) break;
        fail(ErrorCode::kUnsupported, "its pages are in another file, as those of a summary such as _metadata are");
      case 3:
        parse_column_metadata(in, chunk);
        is_described = true;
        break;
      case 4: chunk.offset_index.offset = position(); break;
      case 5: chunk.offset_index.length = position(); break;
      case 6: chunk.column_index.offset = position(); break;
      case 7: chunk.column_index.length = position(); break;
      case 8: fail(ErrorCode::kUnsupported, "it is encrypted, and Parquet's encryption is not supported");
      default: break;
    }
  });
  if (!is_described) fail_corrupt("a chunk has no metadata");
  return chunk;
}

std::optional<PageHeader> parse_page_header(ByteSpan bytes) {
  ThriftReader in(bytes, "a page's header");
  try {
    return parse_whole_page_header(in);
  } catch (const Error&) {
    if (!in.ran_out()) throw;
    return std::nullopt;
  }
}

std::vector<PageLocation> parse_offset_index(ByteSpan bytes) {
  ThriftReader in(bytes, "the offset index");
  std::vector<PageLocation> locations;
  const auto parse_location = [&] {
    std::optional<int64_t> offset;
    std::optional<int64_t> first_row;
    in.structure([&](int64_t id) {
      if (id == 1) offset = in.integer();
      if (id == 3) first_row = in.integer();
    });
    locations.push_back({size_from(offset, "an indexed page's offset"), size_from(first_row, "an indexed page's row")});
  };
  in.structure([&](int64_t id) {
    if (id == 1) in.list(parse_location);
  });
  return locations;
}

std::vector<PageStatistics> parse_column_index(ByteSpan bytes, size_t pages) {
  ThriftReader in(bytes, "the column index");
  std::vector<PageStatistics> found(pages);
  const auto for_each_page = [&](const auto& parse_item) {
    size_t count = 0;
    in.list([&] {
      if (count < pages) parse_item(found[count]);
      ++count;
    });
    if (count != pages) fail_corrupt("the column index has {} pages, and the offset index {}", count, pages);
  };
  in.structure([&](int64_t id) {
    switch (id) {
      case 1: for_each_page([&](PageStatistics& page) { page.has_values = in.boolean() != true; }); break;
      case 2: for_each_page([&](PageStatistics& page) { page.statistics.min = in.bytes(); }); break;
      case 3: for_each_page([&](PageStatistics& page) { page.statistics.max = in.bytes(); }); break;
      case 5: for_each_page([&](PageStatistics& page) { page.statistics.null_count = in.integer(); }); break;
      case 8: for_each_page([&](PageStatistics& page) { page.statistics.nan_count = in.integer(); }); break;
      default: break;
    }
  });
  return found;
}

}  // namespace tailrace::parquet::read
