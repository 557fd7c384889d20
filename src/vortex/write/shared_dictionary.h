// A dictionary that consecutive windows of a column share, so that the file holds its entries once.
#pragma once

#include <optional>

#include "array/distinct_values.h"
#include "vortex/write/window.h"

namespace tailrace::vortex {

/// How the rows under one dictionary are stored.
struct CodeForm {
  NumberType type;
  /// Whether null is entry 0, rather than a null code.
  bool has_null_entry;
  bool nullable;
};

/// Turns a window's own codes into those of a shared dictionary.
struct Recoding {
  CodeForm form;
  Vector<uint32_t> shared_codes;  ///< For each of the window's entries.
};

/// The entries of a dictionary that no more rows will join.
struct ClosedDictionary {
  CodeForm form;
  Column entries;  ///< Without the null entry.
};

/// Used by one thread, on the windows in their order.
class SharedDictionary {
 public:
  /// Empty, and suited to the window that will join it first. `leaf` must outlive it.
  SharedDictionary(const Leaf& leaf, const CodedWindow& first);

  /// Adds the window's entries, unless it is better off with a dictionary of its own. Then only close() may follow.
  std::optional<Recoding> try_join(const CodedWindow& window);

  /// About how much memory it takes.
  uint64_t held_bytes() const;

  ClosedDictionary close() const;

 private:
  bool pays_to_share(const CodedWindow& window, std::span<const uint32_t> shared_codes) const;

  const Leaf& leaf_;
  CodeForm form_;
  DistinctValues entries_;
  uint32_t size_ = 0;  // Any entries beyond these came from a window that did not join.
};

// These run on any thread.
std::vector<CompressedChunk> compress_codes(const CodedWindow& window, const Recoding& recoding, Schemes schemes);
CompressedChunk compress_entries(const Leaf& leaf, const ClosedDictionary& dictionary, Schemes schemes);

}  // namespace tailrace::vortex
