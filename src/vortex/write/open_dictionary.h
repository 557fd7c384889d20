// A dictionary that consecutive row groups of a column share, so that the file holds its entries once.
#pragma once

#include <optional>

#include "vortex/write/row_group.h"

namespace tailrace::vortex {

/// How the rows under one dictionary are stored.
struct CodeForm {
  NumberType type;
  /// Whether null is entry 0, rather than a null code.
  bool has_null_entry;
  bool nullable;
};

/// Leaves room for the null entry.
inline NumberType code_type_for(uint64_t entries) {
  return entries <= UINT16_MAX ? NumberType::kU16 : NumberType::kU32;
}

/// Turns a row group's own codes into those of a shared dictionary.
struct Recoding {
  CodeForm form;
  Vector<uint32_t> shared_codes = {};  ///< For each of the row group's entries, or empty if they keep their codes.
};

/// The entries of a dictionary that no more rows will join.
struct ClosedDictionary {
  CodeForm form;
  Column entries;  ///< Without the null entry.
};

/// Used by one thread, on the row groups in their order. The first row group always joins.
class OpenDictionary {
 public:
  virtual ~OpenDictionary() = default;

  /// Adds the row group's entries, unless it is better off with a dictionary of its own. Then only close() may follow.
  /// `may_grow` is false when the open dictionaries of all columns hold too much memory.
  virtual std::optional<Recoding> try_join(const CodedGroup& group, bool may_grow) = 0;

  /// About how much memory closing it would free.
  virtual uint64_t held_bytes() const = 0;

  virtual ClosedDictionary close() const = 0;
};

// These run on any thread.
std::vector<CompressedChunk> compress_codes(const CodedGroup& group, const Recoding& recoding, Schemes schemes);
CompressedChunk compress_entries(const Leaf& leaf, const ClosedDictionary& dictionary, Schemes schemes);

}  // namespace tailrace::vortex
