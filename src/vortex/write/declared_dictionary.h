// The dictionary of a column that was declared as one. Its entries are data, used or not, and so is their order.
#pragma once

#include <optional>

#include "array/dictionary_merger.h"
#include "vortex/write/open_dictionary.h"

namespace tailrace::vortex {

/// Is joined by rows whose dictionary has the same entries, or fewer or more at the end. Their codes stay as they are.
class DeclaredDictionary final : public OpenDictionary {
 public:
  /// `leaf` must outlive it.
  DeclaredDictionary(const Leaf& leaf, const CodedGroup& first);

  /// Rows join whatever `may_grow` says, since a new dictionary would hold all of their entries too.
  std::optional<Recoding> try_join(const CodedGroup& group, bool may_grow) override;

  /// The entries are those of the input, which holds them anyway.
  uint64_t held_bytes() const override { return 0; }

  ClosedDictionary close() const override { return {form_, entries_}; }

 private:
  bool begins_alike(const Column& entries);

  const Leaf& leaf_;
  CodeForm form_;
  Column entries_;
  std::optional<uint64_t> last_joined_id_;
  std::optional<DictionaryMerger> numbered_;  // Made only once there are other entries to compare.
};

}  // namespace tailrace::vortex
