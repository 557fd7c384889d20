// One value in most rows, and patches, which replace nulls as well as values, in the rest.
//   One buffer: the usual value, as a scalar.
#include "array/builder.h"
#include "array/operators.h"
#include "encodings/patches.h"
#include "encodings/scalar.h"

namespace tailrace {
namespace {

enum SparseField : uint64_t { kSparsePatches = 1 };

class SparseArray final : public Array {
 public:
  explicit SparseArray(const Node& node)
      : Array("vortex.sparse", node.type(), node.size()),
        fill_(parse_repeated_scalar(node)),
        patches_(node, kSparsePatches, 0, node.type()) {
    if (patches_.empty()) node.reject("found no patches");
    node.expect(1, patches_.child_count());
  }

  Bitmap validity(const Selection& rows) const override {
    if (!type()->nullable) return {};
    return patch_bits(fill_->validity(rows), rows,
                      [&](const Selection& patches) { return patches_.values().validity(patches); });
  }

  void append_values(const Selection& rows, Builder& out) const override {
    if (type()->shape() == Shape::kFixed) return Array::append_values(rows, out);
    if (type()->shape() == Shape::kBits) {
      const auto read_patches = [&](const Selection& patches) { return read_bits(patches_.values(), patches); };
      return out.as<BitsBuilder>().append(patch_bits(read_bits(*fill_, rows), rows, read_patches));
    }
    Bitmap is_patched(rows.size(), false);
    Vector<uint32_t> distances;
    uint64_t first = 0;
    patches_.find(rows, [&](std::span<const uint32_t> positions, const Selection& patches) {
      if (distances.empty()) first = patches[0];
      for (size_t i = 0; i < positions.size(); ++i) {
        const uint64_t distance = patches[i] - first;
        if (distance > Selection::kMaxSpan || (!distances.empty() && distance <= distances.back())) {
          reject("the patches do not ascend");
        }
        is_patched.set(positions[i], true);
        distances.push_back(distance);
      }
    });
    const RowRange fills{0, rows.size() - distances.size()};
    append_interleaved(is_patched.view(), patches_.values(), Selection::from_offsets(first, std::move(distances)),
                       *fill_, fills, out);
  }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    fill_->read_fixed(rows, out);
    patches_.apply(rows, out);
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    uint64_t bytes = 0;
    uint64_t fills = rows.size();
    patches_.find(rows, [&](std::span<const uint32_t>, const Selection& patches) {
      bytes = saturating_add(bytes, patches_.values().variable_bytes(patches, measure));
      fills -= patches.size();
    });
    return saturating_add(bytes, fill_->variable_bytes(RowRange{0, fills}, measure));
  }

  Bitmap test(const ValueTest& test, const Selection& rows) const override {
    return patch_bits(fill_->test(test, rows), rows,
                      [&](const Selection& patches) { return patches_.values().test(test, patches); });
  }

 private:
  /// Replaces bits by those that `ask(patches)` gives. On either side, no bits stand for all set.
  template <class Ask>
  Bitmap patch_bits(Bitmap bits, const Selection& rows, const Ask& ask) const {
    patches_.find(rows, [&](std::span<const uint32_t> positions, const Selection& patches) {
      const Bitmap replacements = ask(patches);
      if (bits.empty() && replacements.empty()) return;
      bits.resize(rows.size(), true);
      for (size_t i = 0; i < positions.size(); ++i) bits.set(positions[i], replacements.empty() || replacements[i]);
    });
    return bits;
  }

  ArrayPtr fill_;
  Patches patches_;
};

}  // namespace

extern const Encoding kSparseEncoding{"vortex.sparse", parse_as<SparseArray>};

StoredNode store_sparse(std::string_view fill_scalar, StoredPatches patches) {
  std::optional<StoredPatches> present(std::move(patches));
  ProtoWriter metadata;
  describe_patches(metadata, kSparsePatches, present);
  NodeWriter node(kSparseEncoding.id, metadata.finish());
  add_patches(node.buffer(Buffer::copy_of(bytes_of(fill_scalar))), std::move(present));
  return node.finish();
}

}  // namespace tailrace
