// Any other node, with each of its buffers compressed as one Zstandard frame.
#include "codecs/zstd.h"
#include "encodings/node.h"

namespace tailrace {
namespace {

enum ZstdBuffersField : uint64_t {
  kZstdBuffersInnerId = 1,
  kZstdBuffersInnerMetadata = 2,
  kZstdBuffersSizes = 3,
  kZstdBuffersAlignments = 4,
  kZstdBuffersInnerChildCount = 7,  ///< How many of the children are the inner node's.
  kZstdBuffersValidityChild = 8,    ///< An index. It may be of one more child, which repeats the inner node's nulls.
};

std::vector<StoredBytes> inflate_buffers(const Node& node) {
  const std::vector<uint64_t> sizes = node.metadata().integers(kZstdBuffersSizes);
  const std::vector<uint64_t> alignments = node.metadata().integers(kZstdBuffersAlignments);
  if (sizes.size() != node.buffer_count() || alignments.size() != node.buffer_count()) {
    node.reject("found {} sizes and {} alignments for {} buffers", sizes.size(), alignments.size(),
                node.buffer_count());
  }
  std::vector<StoredBytes> buffers;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (!std::has_single_bit(alignments[i])) node.reject("the alignment {} is no power of two", alignments[i]);
    const Buffer frame = node.buffer(i).all();
    buffers.push_back(StoredBytes::transient(zstd_decompress(frame.span(), sizes[i]).finish()));
  }
  return buffers;
}

ArrayPtr parse_zstd_buffers(const Node& node) {
  const ProtoReader metadata = node.metadata();
  const uint64_t inner_children = metadata.optional_integer(kZstdBuffersInnerChildCount).value_or(node.child_count());
  const std::optional<uint64_t> validity = metadata.optional_integer(kZstdBuffersValidityChild);
  if (inner_children > node.child_count() || validity > inner_children) {
    node.reject("the metadata refers to children beyond the {} that there are", node.child_count());
  }
  node.expect(node.buffer_count(), inner_children + (validity == inner_children ? 1 : 0));
  const auto first_child = node.stored().children.begin();
  const StoredNode inner{text_of(metadata.bytes(kZstdBuffersInnerId)),
                         std::string(text_of(metadata.bytes(kZstdBuffersInnerMetadata))),
                         inflate_buffers(node),
                         {first_child, first_child + static_cast<ptrdiff_t>(inner_children)}};
  return Node(inner, node.type(), node.size(), node.depth() + 1).parse();
}

}  // namespace

extern const Encoding kZstdBuffersEncoding{"vortex.zstd_buffers", parse_zstd_buffers};

}  // namespace tailrace
