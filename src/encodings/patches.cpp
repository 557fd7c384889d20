#include "encodings/patches.h"

#include "base/limits.h"
#include "base/search.h"
#include "kernels/gather.h"

namespace tailrace {
namespace {

enum PatchesField : uint64_t {
  kPatchesCount = 1,
  kPatchesOffset = 2,  ///< Has been added to every position.
  kPatchesPositionType = 3,
  kPatchesIndexType = 5,  ///< Present if there is an index by block.
};

}  // namespace

Patches::Patches(const Node& node, uint64_t field, size_t first_child, const TypePtr& value_type) {
  const std::optional<ByteSpan> bytes = node.metadata().optional_bytes(field);
  if (!bytes) return;
  const ProtoReader message(*bytes);
  const uint64_t count = message.integer(kPatchesCount);
  offset_ = message.integer(kPatchesOffset);
  if (count == 0 || count > node.size()) node.reject("expected 1 to {} patches, found {}", node.size(), count);
  if (offset_ > limits::kRows) node.reject("the patches' offset {} is over 2^48", offset_);
  child_count_ = message.optional_integer(kPatchesIndexType) ? 3 : 2;
  positions_.emplace("patches", node.child(first_child, node.integer_type(message, kPatchesPositionType), count),
                     RowRange{offset_, offset_ + node.size()});
  values_ = node.child(first_child + 1, value_type, count);
}

void Patches::find(const Selection& rows, const Visit& visit) const {
  positions_->for_each_excerpt(rows.plus(offset_), [&](const Selection& part, uint64_t position, const auto& excerpt) {
    const auto inside = excerpt.values.first(count_below_from(excerpt.values, 0, part.bounds().end));
    uint32_t positions[kGroupSize];
    for (size_t patch = 0, row = 0; patch < inside.size();) {
      const size_t first = patch;
      size_t count = 0;
      if (part.is_range()) {
        count = std::min(kGroupSize, inside.size() - first);
        for (size_t i = 0; i < count; ++i) positions[i] = position + inside[first + i] - part[0];
        patch += count;
        visit({positions, count}, RowRange{excerpt.first + first, excerpt.first + patch});
        continue;
      }
      // Each side in turn skips to the other's next value.
      Vector<uint32_t> distances;
      while (patch < inside.size() && count < kGroupSize) {
        row = count_below_from(part.offsets(), row, part.offsets()[0] + (inside[patch] - part[0]));
        if (part[row] != inside[patch]) {
          patch = count_below_from(inside, patch, part[row]);
          continue;
        }
        if (count == 0) distances.reserve(std::min(kGroupSize, inside.size() - patch));
        positions[count++] = position + row;
        distances.push_back(patch++ - first);
      }
      if (count > 0) visit({positions, count}, Selection::from_offsets(excerpt.first + first, std::move(distances)));
    }
  });
}

void Patches::overwrite(const Selection& rows, FixedSpan out) const {
  find(rows, [this, &out](std::span<const uint32_t> positions, const Selection& patches) {
    uint64_t words[kGroupSize * 4];
    const FixedSpan values(reinterpret_cast<std::byte*>(words), out.width);
    values_->type()->has_integer() ? read_resized(*values_, patches, values) : values_->read_fixed(patches, values);
    kernels::scatter(words, out.width, positions, 0, out.data);
  });
}

void describe_patches(ProtoWriter& metadata, uint64_t field, const std::optional<StoredPatches>& patches) {
  if (!patches) return;
  ProtoWriter message;
  message.integer(kPatchesCount, patches->count).integer(kPatchesPositionType, patches->positions.type_code());
  metadata.bytes(field, message.finish());
}

void add_patches(NodeWriter& node, std::optional<StoredPatches> patches) {
  if (patches) node.child(std::move(patches->positions.node)).child(std::move(patches->values));
}

}  // namespace tailrace
