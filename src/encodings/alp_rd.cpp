// Floats cut in two: their high bits, which take few values, as codes into a dictionary of up to eight, and the rest.
//   Children: codes, with the nulls; low bits; [patches].
#include "array/fixed_array.h"
#include "encodings/patches.h"
#include "kernels/floats.h"

namespace tailrace {
namespace {

enum AlpRdField : uint64_t {
  kAlpRdLowBitCount = 1,
  kAlpRdDictionarySize = 2,
  kAlpRdDictionary = 3,
  kAlpRdCodeType = 4,
  kAlpRdPatches = 5,  ///< High bits that the dictionary lacks.
};

class AlpRdArray final : public RowwiseArray {
 public:
  explicit AlpRdArray(const Node& node)
      : RowwiseArray("vortex.alprd", node.type(),
                     node.child(0, node.integer_type(kAlpRdCodeType, node.type()->nullable), node.size())),
        low_bit_count_(node.metadata().integer(kAlpRdLowBitCount)),
        patches_(node, kAlpRdPatches, 2, node.integer_type(kAlpRdCodeType)) {
    node.expect_type(type()->has_float() && type()->width() >= 4, "float or double");
    node.expect(0, 2 + patches_.child_count());
    if (low_bit_count_ >= 8 * type()->width()) {
      node.reject("found {} low bits in values of {}", low_bit_count_, 8 * type()->width());
    }
    const std::vector<uint64_t> entries = node.metadata().integers(kAlpRdDictionary);
    const uint64_t count = node.metadata().integer(kAlpRdDictionarySize);
    if (count > std::min(std::size(dictionary_), entries.size())) {
      node.reject("a dictionary of {} entries has {}", count, entries.size());
    }
    for (size_t i = 0; i < count; ++i) {
      if (entries[i] > UINT16_MAX) node.reject("the dictionary's entry {} is over 16 bits", entries[i]);
      dictionary_[i] = entries[i];
    }
    low_bits_ = node.child(1, number_type(unsigned_type(type()->width())), size());
  }

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    alignas(64) uint16_t high[kBlockRows];
    read_resized(child(), rows, high);
    kernels::look_up_eight(high, rows.size(), dictionary_);
    patches_.apply(rows, high);
    low_bits_->read_fixed(rows, out);
    kernels::join_high_bits(out.data, rows.size(), out.width, high, low_bit_count_);
  }

  uint64_t low_bit_count_;
  uint16_t dictionary_[8] = {};
  ArrayPtr low_bits_;
  Patches patches_;
};

}  // namespace

extern const Encoding kAlpRdEncoding{"vortex.alprd", parse_as<AlpRdArray>};

StoredNode store_alp_rd(unsigned right_bits, std::span<const uint16_t> dictionary, StoredNode left_u16,
                        StoredNode right, std::optional<StoredPatches> patches) {
  ProtoWriter metadata;
  metadata.integer(kAlpRdLowBitCount, right_bits).integer(kAlpRdDictionarySize, dictionary.size());
  metadata.packed(kAlpRdDictionary, std::vector<uint64_t>(dictionary.begin(), dictionary.end()));
  describe_patches(metadata.integer(kAlpRdCodeType, static_cast<uint64_t>(NumberType::kU16)), kAlpRdPatches, patches);
  NodeWriter node(kAlpRdEncoding.id, metadata.finish());
  add_patches(node.child(std::move(left_u16)).child(std::move(right)), std::move(patches));
  return node.finish();
}

}  // namespace tailrace
