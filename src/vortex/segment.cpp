#include "vortex/segment.h"

#include "base/resources.h"
#include "codecs/flatbuffers.h"
#include "vortex/format_generated.h"
#include "vortex/layout_fields.h"

namespace tailrace::vortex {
namespace {

class TreeParser {
 public:
  TreeParser(const Footer& footer, const fb::ArrayTree& tree, const StoredBytes& bytes, uint64_t tree_bytes)
      : footer_(footer), allowance_(4 * tree_bytes) {
    uint64_t at = 0;
    buffers_.reserve(size_of(tree.buffers()));
    for (size_t i = 0; i < size_of(tree.buffers()); ++i) {
      const fb::BufferSpec& spec = *tree.buffers()->Get(i);
      if (spec.compression() != 0) fail(ErrorCode::kUnsupported, "buffer {} is compressed", i);
      check_within("the segment", bytes.size(), at + spec.padding(), spec.length());
      buffers_.push_back(bytes.slice(at + spec.padding(), spec.length()));
      at += spec.padding() + uint64_t{spec.length()};
    }
  }

  StoredNode parse(const fb::ArrayNode& stored) {
    const ByteSpan metadata = bytes_in(stored.metadata());
    // Nodes can share their vectors, which would make copying them quadratic.
    const uint64_t cost = metadata.size() + size_of(stored.buffers());
    if (cost > allowance_) fail_corrupt("the array's nodes repeat more than they store");
    allowance_ -= cost;

    StoredNode node{footer_.array_id(stored.encoding()), std::string(text_of(metadata))};
    node.buffers.reserve(size_of(stored.buffers()));
    for (size_t i = 0; i < size_of(stored.buffers()); ++i) {
      const uint16_t index = stored.buffers()->Get(i);
      if (index >= buffers_.size()) {
        fail_corrupt("{}: found buffer number {}, but there are {}", node.id, index, buffers_.size());
      }
      node.buffers.push_back(buffers_[index]);
    }
    node.children.reserve(size_of(stored.children()));
    for (size_t i = 0; i < size_of(stored.children()); ++i) node.children.push_back(parse(*stored.children()->Get(i)));
    return node;
  }

 private:
  const Footer& footer_;
  uint64_t allowance_;
  std::vector<StoredBytes> buffers_;
};

Buffer tree_bytes(const Layout& flat, const StoredBytes& bytes) {
  // The layout may hold a copy, which then counts.
  if (const auto inlined = ProtoReader(flat.metadata()).optional_bytes(kFlatInlineTree)) return {*inlined, nullptr};
  if (bytes.size() < sizeof(uint32_t)) fail_corrupt("{} bytes cannot hold an array", bytes.size());
  const uint64_t end = bytes.size() - sizeof(uint32_t);
  const auto length = load<uint32_t>(bytes.read(end, sizeof(uint32_t)).data());
  if (length > end) fail_corrupt("the array's tree should be {} bytes, but the segment has {}", length, bytes.size());
  return bytes.share(end - length, length);
}

}  // namespace

StoredNode parse_segment(const Footer& footer, const Layout& flat, const StoredBytes& bytes) {
  Buffer stored = tree_bytes(flat, bytes);
  const auto& tree = verified_root<fb::ArrayTree>(stored, "the array's tree");
  if (!tree.root()) fail_corrupt("the array's tree has no root");
  return TreeParser(footer, tree, bytes, stored.size()).parse(*tree.root());
}

ParsedSegment::ParsedSegment(const StoredNode& tree, const Layout& flat, StoredBytes segment)
    : array(parse_array(tree, flat.type(), flat.rows())), bytes(std::move(segment)) {
  ++current_counters().segments_decoded;
}

/// A field of the struct in a segment. It keeps the segment lazy.
class SegmentArray::FieldArray final : public WrapperArray {
 public:
  FieldArray(std::shared_ptr<const SegmentArray> segment, std::vector<size_t> path, TypePtr type)
      : WrapperArray("vortex.flat", std::move(type), segment->size()),
        segment_(std::move(segment)),
        path_(std::move(path)) {}

  ArrayPtr field(size_t index) const override {
    std::vector<size_t> path = path_;
    path.push_back(index);
    return std::make_shared<FieldArray>(segment_, std::move(path), type()->fields[index].type);
  }

  uint64_t chunk_end(uint64_t) const override { return size(); }

 private:
  const Array& target(uint64_t row_count) const override {
    const Array& whole = segment_->target(row_count);
    return *array_.get([&] {
      ArrayPtr array = whole.shared_from_this();
      for (const size_t index : path_) array = array->field(index);
      return array;
    });
  }

  std::string place() const override { return segment_->place(); }

  std::shared_ptr<const SegmentArray> segment_;
  std::vector<size_t> path_;
  Lazy<ArrayPtr> array_;
};

SegmentArray::SegmentArray(std::shared_ptr<const File> file, const Layout& flat)
    : WrapperArray("vortex.flat", flat.type(), flat.rows()), file_(std::move(file)), flat_(flat) {}

ArrayPtr SegmentArray::field(size_t index) const {
  const auto self = std::static_pointer_cast<const SegmentArray>(shared_from_this());
  return std::make_shared<FieldArray>(self, std::vector{index}, type()->fields[index].type);
}

std::string SegmentArray::place() const {
  return format("segment {} at byte {}", flat_.segment(), flat_.extent().offset);
}

bool SegmentArray::is_worth_reading_whole(uint64_t row_count) const {
  // A row costs a page or two in each of a few buffers.
  constexpr uint64_t kBytesPerPagedRow = 16 * kKiB;
  return (row_count + 1) * kBytesPerPagedRow >= flat_.extent().length || row_count > size() / 4;
}

const Array& SegmentArray::target(uint64_t row_count) const {
  const bool whole = is_worth_reading_whole(row_count);
  const ParsedSegment& parsed = parsed_.get([&] {
    const StoredBytes bytes = file_->open_segment(flat_.segment(), whole ? Reading::kWhole : Reading::kPages);
    return ParsedSegment(parse_segment(file_->footer(), flat_, bytes), flat_, bytes);
  });
  if (whole) parsed.read_whole();
  return *parsed.array;
}

}  // namespace tailrace::vortex
