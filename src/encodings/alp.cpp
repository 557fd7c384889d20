// Floats that began as decimals, as integers and a power of ten: 0.35 is (35 * 10^12) * 10^-14. The rest are patches.
//   Children: signed integers of the same width, [patches].
#include "array/fixed_array.h"
#include "encodings/patches.h"
#include "kernels/floats.h"

namespace tailrace {
namespace {

enum AlpField : uint64_t { kAlpExponent = 1, kAlpFactor = 2, kAlpPatches = 3 };

ArrayPtr parse_integers(const Node& node) {
  const Type& type = *node.type();
  node.expect_type(type.has_float() && type.width() >= 4, "float or double");
  return node.child(0, number_type(signed_type(type.width()), type.nullable), node.size());
}

class AlpArray final : public RowwiseArray {
 public:
  explicit AlpArray(const Node& node)
      : RowwiseArray("vortex.alp", node.type(), parse_integers(node)),
        exponent_(node.metadata().integer(kAlpExponent)),
        factor_(node.metadata().integer(kAlpFactor)),
        patches_(node, kAlpPatches, 1, node.type()) {
    node.expect(0, 1 + patches_.child_count());
    const unsigned greatest = kernels::max_alp_exponent(type()->width());
    if (exponent_ > greatest || factor_ > greatest) {
      node.reject("expected exponents up to {}, found {} and {}", greatest, exponent_, factor_);
    }
  }

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    child().read_fixed(rows, out);
    kernels::decode_alp(out.data, rows.size(), out.width, exponent_, factor_);
    patches_.apply(rows, out);
  }

  uint64_t exponent_;
  uint64_t factor_;
  Patches patches_;
};

}  // namespace

extern const Encoding kAlpEncoding{"vortex.alp", parse_as<AlpArray>};

StoredNode store_alp(unsigned exponent, unsigned factor, StoredNode encoded, std::optional<StoredPatches> patches) {
  ProtoWriter metadata;
  describe_patches(metadata.integer(kAlpExponent, exponent).integer(kAlpFactor, factor), kAlpPatches, patches);
  NodeWriter node(kAlpEncoding.id, metadata.finish());
  add_patches(node.child(std::move(encoded)), std::move(patches));
  return node.finish();
}

}  // namespace tailrace
