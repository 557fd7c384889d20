#pragma once

#include <functional>

#include "array/ascending.h"
#include "encodings/serialize.h"

namespace tailrace {

/// Exceptions: values that replace those at some positions of an array.
///
/// Children: positions, values, [an index by block, which only serves seeking].
class Patches {
 public:
  /// The positions among some rows at which there are patches, and which patches those are.
  using Visit = std::function<void(std::span<const uint32_t> positions, const Selection& patches)>;

  /// The patches that metadata field `field` describes, if any, in the children from `first_child` on.
  Patches(const Node& node, uint64_t field, size_t first_child, const TypePtr& value_type);
  Patches(const Patches&) = delete;
  Patches& operator=(const Patches&) = delete;

  bool empty() const { return values_ == nullptr; }
  size_t child_count() const { return child_count_; }
  const Array& values() const { return *values_; }

  /// Overwrites the values of `rows` in `out`.
  void apply(const Selection& rows, FixedSpan out) const {
    if (!empty()) overwrite(rows, out);
  }

  /// Visits the patches among fewer than 2^32 rows, in order, at most kGroupSize at a time.
  void find(const Selection& rows, const Visit& visit) const;

 private:
  static constexpr size_t kGroupSize = 256;

  void overwrite(const Selection& rows, FixedSpan out) const;

  size_t child_count_ = 0;
  uint64_t offset_ = 0;
  std::optional<AscendingRows> positions_;
  ArrayPtr values_;
};

/// Adds the patches, if there are any, to metadata as its field `field`.
void describe_patches(ProtoWriter& metadata, uint64_t field, const std::optional<StoredPatches>& patches);

/// Adds the patches, if there are any, to a node as children.
void add_patches(NodeWriter& node, std::optional<StoredPatches> patches);

}  // namespace tailrace
