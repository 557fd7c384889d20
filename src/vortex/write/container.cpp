#include "vortex/write/container.h"

#include <algorithm>

#include "base/sinks.h"
#include "vortex/arrow_schema.h"
#include "vortex/footer.h"
#include "vortex/format_generated.h"
#include "vortex/page_checksums.h"
#include "vortex/write/dtype.h"

namespace tailrace::vortex {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

/// Of every FlatBuffer, and at least of every segment.
constexpr uint64_t kTableAlignment = 8;
constexpr std::byte kZeros[256] = {};

uint8_t exponent_of(uint64_t alignment) { return std::countr_zero(alignment); }

ByteSpan finished_bytes(const FlatBufferBuilder& builder) {
  return std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
}

/// Nothing is the same as an empty vector, and smaller.
Offset<flatbuffers::Vector<uint8_t>> add_bytes(FlatBufferBuilder& builder, std::string_view bytes) {
  return bytes.empty() ? 0 : builder.CreateVector(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

template <class T>
Offset<flatbuffers::Vector<T>> add_vector(FlatBufferBuilder& builder, const std::vector<T>& values) {
  return values.empty() ? 0 : builder.CreateVector(values);
}

/// The ids in use, numbered as they are first met. The footer lists no others, so that a reader need know no others.
class IdList {
 public:
  uint16_t index_of(std::string_view id) {
    const size_t index = std::ranges::find(ids_, id) - ids_.begin();
    if (index == ids_.size()) ids_.push_back(id);
    return index;
  }

  auto add_to(FlatBufferBuilder& builder) const {
    std::vector<Offset<fb::Spec>> specs;
    specs.reserve(ids_.size());
    for (const std::string_view id : ids_) specs.push_back(fb::CreateSpec(builder, builder.CreateString(id)));
    return builder.CreateVector(specs);
  }

 private:
  std::vector<std::string_view> ids_;
};

/// The bytes of a segment, as pieces that are borrowed.
struct SegmentPieces {
  std::vector<ByteSpan> pieces;
  std::vector<fb::BufferSpec> buffers;
  uint64_t size = 0;
  uint64_t alignment = kTableAlignment;

  void append(ByteSpan bytes) {
    pieces.push_back(bytes);
    size += bytes.size();
  }

  uint16_t pad_to(uint64_t multiple) {
    const uint16_t padding = round_up(size, multiple) - size;
    append(std::span(kZeros, padding));
    alignment = std::max(alignment, multiple);
    return padding;
  }

  uint16_t append_buffer(ByteSpan bytes, uint64_t buffer_alignment) {
    if (buffers.size() == UINT16_MAX) fail(ErrorCode::kLimit, "a segment can have at most {} buffers", UINT16_MAX);
    buffers.emplace_back(pad_to(buffer_alignment), exponent_of(buffer_alignment), 0, bytes.size());
    append(bytes);
    return buffers.size() - 1;
  }
};

void build_statistics(FlatBufferBuilder& builder, std::span<const StoredStatistics> columns) {
  std::vector<Offset<fb::ArrayStats>> entries;
  entries.reserve(columns.size());
  for (const StoredStatistics& column : columns) {
    const auto min = add_bytes(builder, column.min);
    const auto max = add_bytes(builder, column.max);
    fb::ArrayStatsBuilder entry(builder);
    if (column.null_count) entry.add_null_count(*column.null_count);
    if (column.nan_count) entry.add_nan_count(*column.nan_count);
    entry.add_min(min);
    entry.add_max(max);
    entry.add_min_is_exact(column.min_is_exact);
    entry.add_max_is_exact(column.max_is_exact);
    entries.push_back(entry.Finish());
  }
  builder.Finish(fb::CreateFileStatisticsDirect(builder, &entries));
}

}  // namespace

class ContainerWriter::State {
 public:
  explicit State(Sink& sink) : out_(sink) {}

  uint32_t write_segment(const StoredNode& array) {
    SegmentPieces segment;
    tree_.Clear();
    const Offset<fb::ArrayNode> root = add_array(array, segment);
    tree_.Finish(fb::CreateArrayTreeDirect(tree_, root, &segment.buffers));
    const uint32_t tree_size = tree_.GetSize();
    segment.pad_to(kTableAlignment);
    segment.append(finished_bytes(tree_));
    segment.append(std::as_bytes(std::span(&tree_size, 1)));
    if (segment.size > UINT32_MAX) {
      fail(ErrorCode::kLimit, "a value takes {} bytes when compressed, and a segment holds less than 4 GiB",
           segment.size);
    }
    return write_pieces(segment);
  }

  uint32_t write_pieces(const SegmentPieces& segment) {
    segments_.emplace_back(start_at(segment.alignment), segment.size, exponent_of(segment.alignment), 0, 0);
    const ByteSpan page_checksums = checksums_.add_segment(segment.pieces);
    for (const ByteSpan piece : segment.pieces) out_.write(piece);
    out_.write(page_checksums);
    return segments_.size() - 1;
  }

  void flush() { out_.flush(); }

  void finish(const Field& schema, const LayoutNode& root, std::span<const StoredStatistics> columns,
              std::string_view arrow_schema, std::span<const BloomColumn> bloom_columns) {
    FlatBufferBuilder dtype;
    FlatBufferBuilder layout;
    FlatBufferBuilder statistics;
    FlatBufferBuilder footer;
    build_dtype(dtype, schema);
    layout.Finish(add_layout(layout, root));
    build_statistics(statistics, columns);
    build_footer(footer);
    write_end({finished_bytes(dtype), finished_bytes(layout), finished_bytes(statistics), finished_bytes(footer),
               bytes_of(arrow_schema)},
              bloom_columns);
    out_.flush();
  }

 private:
  /// Pads the file for something that follows, and returns where that starts.
  uint64_t start_at(uint64_t alignment) {
    if (out_.position() == 0) out_.write(bytes_of(kMagic));
    out_.pad_to(alignment);
    return out_.position();
  }

  Offset<fb::ArrayNode> add_array(const StoredNode& node, SegmentPieces& segment) {
    const uint16_t encoding = array_ids_.index_of(node.id);
    std::vector<uint16_t> buffers(node.buffers.size());
    for (size_t i = 0; i < buffers.size(); ++i) {
      buffers[i] = segment.append_buffer(node.buffers[i].all().span(), node.alignments[i]);
    }
    std::vector<Offset<fb::ArrayNode>> children(node.children.size());
    for (size_t i = 0; i < children.size(); ++i) children[i] = add_array(node.children[i], segment);

    const auto metadata = add_bytes(tree_, node.metadata);
    const auto child_list = add_vector(tree_, children);
    return fb::CreateArrayNode(tree_, encoding, metadata, child_list, add_vector(tree_, buffers));
  }

  Offset<fb::Layout> add_layout(FlatBufferBuilder& builder, const LayoutNode& node) {
    const uint16_t encoding = layout_ids_.index_of(node.id);
    std::vector<Offset<fb::Layout>> children(node.children.size());
    for (size_t i = 0; i < children.size(); ++i) children[i] = add_layout(builder, node.children[i]);

    const auto metadata = add_bytes(builder, node.metadata);
    const auto child_list = add_vector(builder, children);
    const auto segments = node.segment ? builder.CreateVector(&*node.segment, 1) : 0;
    return fb::CreateLayout(builder, encoding, node.rows, metadata, child_list, segments);
  }

  void build_footer(FlatBufferBuilder& builder) const {
    const auto arrays = array_ids_.add_to(builder);
    const auto layouts = layout_ids_.add_to(builder);
    builder.Finish(fb::CreateFooter(builder, arrays, layouts, builder.CreateVectorOfStructs(segments_)));
  }

  void write_end(const Descriptions& parts, std::span<const BloomColumn> bloom_columns) {
    FlatBufferBuilder postscript;
    const auto locate_next = [&](uint64_t length) {
      return fb::CreateLocator(postscript, start_at(kTableAlignment), length, exponent_of(kTableAlignment));
    };
    const auto write_part = [&](ByteSpan bytes) {
      const auto locator = locate_next(bytes.size());
      out_.write(bytes);
      return locator;
    };
    std::vector<Offset<fb::MetadataEntry>> metadata;
    const auto list_metadata = [&](std::string_view key, Offset<fb::Locator> value) {
      metadata.push_back(fb::CreateMetadataEntry(postscript, postscript.CreateString(key), value));
    };
    if (!parts.arrow_schema.empty()) list_metadata(kArrowSchemaKey, write_part(parts.arrow_schema));
    if (!bloom_columns.empty()) {
      list_metadata(kBloomFiltersKey, write_part(bytes_of(serialize_bloom_directory(bloom_columns, parts.footer))));
    }
    const auto dtype = write_part(parts.dtype);
    const auto layout = write_part(parts.layout);
    const auto statistics = write_part(parts.statistics);
    const auto footer = write_part(parts.footer);
    list_metadata(kPageChecksumsKey, locate_next(checksums_.table_bytes()));
    postscript.Finish(fb::CreatePostscriptDirect(postscript, dtype, layout, statistics, footer, &metadata));
    out_.write(checksums_.table(parts, finished_bytes(postscript)).span());
    out_.write(finished_bytes(postscript));

    const uint16_t marker[] = {kFormatVersion, static_cast<uint16_t>(postscript.GetSize())};
    out_.write(std::as_bytes(std::span(marker)));
    out_.write(bytes_of(kMagic));
  }

  SinkWriter out_;
  FlatBufferBuilder tree_;  // Kept for its memory.
  IdList array_ids_;
  IdList layout_ids_;
  std::vector<fb::SegmentSpec> segments_;
  PageChecksumWriter checksums_;
};

ContainerWriter::ContainerWriter(Sink& sink) : state_(std::make_unique<State>(sink)) {}
ContainerWriter::~ContainerWriter() = default;

LayoutNode ContainerWriter::write_segment(const StoredNode& array, uint64_t rows) {
  return flat_layout(rows, state_->write_segment(array));
}

uint32_t ContainerWriter::write_raw_segment(ByteSpan bytes) {
  SegmentPieces segment;
  segment.append(bytes);
  return state_->write_pieces(segment);
}

void ContainerWriter::flush() { state_->flush(); }

void ContainerWriter::finish(const Field& schema, const LayoutNode& layout,
                             std::span<const StoredStatistics> statistics, std::string_view arrow_schema,
                             std::span<const BloomColumn> bloom_columns) {
  state_->finish(schema, layout, statistics, arrow_schema, bloom_columns);
}

}  // namespace tailrace::vortex
