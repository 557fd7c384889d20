// Any other node, with each of its buffers compressed as one Zstandard frame.
// Metadata: 1 the inner node's id; 2 its metadata; 3 the buffers' sizes; 4 their alignments; 7 how many of the children
// are the inner node's; 8 which child holds the validity. That may be one more, which repeats what the inner node
// knows.
#include "codecs/zstd.h"
#include "encodings/node.h"

namespace tailrace {
namespace {

std::vector<StoredBytes> inflate_buffers(const Node& node) {
  const std::vector<uint64_t> sizes = node.metadata().integers(3);
  const std::vector<uint64_t> alignments = node.metadata().integers(4);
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
  const uint64_t inner_children = metadata.optional_integer(7).value_or(node.child_count());
  const std::optional<uint64_t> validity = metadata.optional_integer(8);
  if (inner_children > node.child_count() || validity > inner_children) {
    node.reject("the metadata refers to children beyond the {} that there are", node.child_count());
  }
  node.expect(node.buffer_count(), inner_children + (validity == inner_children ? 1 : 0));
  const auto first_child = node.stored().children.begin();
  const StoredNode inner{text_of(metadata.bytes(1)),
                         std::string(text_of(metadata.bytes(2))),
                         inflate_buffers(node),
                         {first_child, first_child + static_cast<ptrdiff_t>(inner_children)}};
  return Node(inner, node.type(), node.size(), node.depth() + 1).parse();
}

}  // namespace

extern const Encoding kZstdBuffersEncoding{"vortex.zstd_buffers", parse_zstd_buffers};

}  // namespace tailrace
