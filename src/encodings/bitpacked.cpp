// Integers cut to their low bits, in FastLanes blocks of 1,024 (see kernels/fastlanes.h). Those that do not fit are
// patches.
//   One buffer of whole blocks. Children: [patches], [validity].
#include "array/fixed_array.h"
#include "array/validity.h"
#include "encodings/patches.h"
#include "kernels/fastlanes.h"
#include "kernels/gather.h"

namespace tailrace {
namespace {

enum BitPackedField : uint64_t {
  kBitPackedBitWidth = 1,
  kBitPackedOffset = 2,  ///< The position of row 0 in the first block.
  kBitPackedPatches = 3,
};

class BitPackedArray final : public FixedArray {
 public:
  explicit BitPackedArray(const Node& node)
      : FixedArray("fastlanes.bitpacked", node.type(), node.size()),
        offset_(node.block_offset(kBitPackedOffset)),
        patches_(node, kBitPackedPatches, 0, node.type()) {
    node.expect_type(type()->has_integer(), "an integer type");
    const uint64_t bits = node.metadata().integer(kBitPackedBitWidth);
    if (bits > 8 * type()->width()) node.reject("found {} bits for values of {}", bits, 8 * type()->width());
    bits_ = bits;
    validity_ = node.expect_with_validity(1, patches_.child_count());
    const uint64_t bytes = ceil_div(offset_ + size(), kBlockRows) * block_bytes();
    if (node.buffer(0).size() != bytes) node.reject("expected {} bytes, found {}", bytes, node.buffer(0).size());
    packed_ = node.buffer(0).aligned(type()->width());
  }

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

 private:
  size_t block_bytes() const { return kernels::packed_block_bytes(bits_); }
  const std::byte* blocks(uint64_t first, uint64_t count) const {
    return packed_.read(first * block_bytes(), count * block_bytes()).data();
  }

  /// Unpacking a whole block costs about as much as picking this many values from it.
  size_t few_values() const { return size_t{16} * type()->width(); }

  /// Reads the values at `positions[i] - first` of one block.
  void read_from_block(uint64_t block, std::span<const uint32_t> positions, uint32_t first, FixedSpan out) const {
    if (bits_ != 0 && positions.size() <= few_values()) {
      return kernels::unpack_at(blocks(block, 1), out.width, bits_, positions, first, out.data);
    }
    alignas(64) std::byte values[kBlockRows * sizeof(uint64_t)];
    kernels::unpack_blocks(blocks(block, 1), 1, out.width, bits_, values);
    kernels::gather(values, kBlockRows, out.width, positions, first, out.data);
  }

  void read_range(RowRange rows, FixedSpan out) const override {
    for (uint64_t done = 0; done < rows.size();) {
      const uint64_t block = block_of(rows.begin + done);
      const uint64_t first = (offset_ + rows.begin + done) % kBlockRows;
      const uint64_t whole_blocks = first == 0 ? (rows.size() - done) / kBlockRows : 0;
      const uint64_t count =
          whole_blocks > 0 ? whole_blocks * kBlockRows : std::min(kBlockRows - first, rows.size() - done);
      if (whole_blocks > 0) {
        kernels::unpack_blocks(blocks(block, whole_blocks), whole_blocks, out.width, bits_, out.from(done).data);
      } else if (count == 1) {
        const auto position = static_cast<uint32_t>(first);
        read_from_block(block, {&position, 1}, 0, out.from(done));
      } else {
        alignas(64) std::byte values[kBlockRows * sizeof(uint64_t)];
        kernels::unpack_blocks(blocks(block, 1), 1, out.width, bits_, values);
        std::memcpy(out.from(done).data, values + first * out.width, count * out.width);
      }
      done += count;
    }
    patches_.apply(rows, out);
  }

  void read_list(const Selection& rows, FixedSpan out) const override {
    const uint64_t spanned = rows.bounds().size();
    const bool is_sparse = rows.size() * kBlockRows < spanned * few_values();
    if (is_sparse && spanned < INT32_MAX - kBlockRows && bits_ != 0 && packed_.is_resident()) {
      // One call for all the blocks lets their cache misses overlap.
      const uint64_t block = block_of(rows[0]);
      const std::byte* words = blocks(block, block_of(rows.bounds().end - 1) + 1 - block);
      kernels::unpack_at(words, out.width, bits_, rows.offsets(), start_in(rows, block), out.data);
    } else {
      for_each_cluster(rows, kBlockRows, offset_, [&](std::span<const uint32_t> offsets, uint64_t position) {
        const uint64_t block = block_of(rows[position]);
        read_from_block(block, offsets, start_in(rows, block), out.from(position));
      });
    }
    patches_.apply(rows, out);
  }

  uint64_t block_of(uint64_t row) const { return (offset_ + row) / kBlockRows; }

  /// What the first value of a block would be among the offsets of a list, in wrapping arithmetic.
  uint32_t start_in(const Selection& list, uint64_t block) const {
    return static_cast<uint32_t>(block * kBlockRows - offset_ - list.base());
  }

  unsigned bits_ = 0;
  uint64_t offset_;
  StoredBytes packed_;
  Patches patches_;
  ArrayPtr validity_;
};

}  // namespace

extern const Encoding kBitPackedEncoding{"fastlanes.bitpacked", parse_as<BitPackedArray>};

StoredNode store_bitpacked(Buffer packed, unsigned width, unsigned bit_width, std::optional<StoredPatches> patches,
                           StoredValidity validity) {
  ProtoWriter metadata;
  describe_patches(metadata.integer(kBitPackedBitWidth, bit_width), kBitPackedPatches, patches);
  NodeWriter node(kBitPackedEncoding.id, metadata.finish());
  add_patches(node.buffer(std::move(packed), width), std::move(patches));
  return node.child(std::move(validity)).finish();
}

}  // namespace tailrace
