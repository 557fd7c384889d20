// The dictionary of a column of plain values, which the writer has found to repeat.
#pragma once

#include <optional>

#include "array/distinct_values.h"
#include "vortex/write/open_dictionary.h"

namespace tailrace::vortex {

/// Gathers the entries of each row group that joins it, in the order in which they first occur.
class MergedDictionary final : public OpenDictionary {
 public:
  /// Empty, and suited to the row group that will join it first.
  MergedDictionary(const Leaf& leaf, const CodedGroup& first);

  std::optional<Recoding> try_join(const CodedGroup& group, bool may_grow) override;
  uint64_t held_bytes() const override;
  ClosedDictionary close() const override;

 private:
  bool pays_to_share(const CodedGroup& group, std::span<const uint32_t> shared_codes) const;

  CodeForm form_;
  DistinctValues entries_;
  uint32_t size_ = 0;  // Any entries beyond these came from a row group that did not join.
};

}  // namespace tailrace::vortex
