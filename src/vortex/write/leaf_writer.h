// One leaf, from its row groups to its layout.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "vortex/write/container.h"
#include "vortex/write/open_dictionary.h"
#include "vortex/write/row_group.h"
#include "vortex/write/zones.h"

namespace tailrace::vortex {

/// One leaf's rows of a row group, on their way through the steps of a LeafWriter.
struct LeafWork {
  CompressedGroup group;
  RowRange rows;
  Buffer bloom_filters;              ///< Empty if the leaf gets none.
  std::optional<Recoding> recoding;  ///< For `group.coded`.
  /// The dictionary of the row groups before this one, if it ends there, and then its entries as they are stored.
  std::optional<ClosedDictionary> closed;
  std::optional<CompressedChunk> closed_entries;
};

/// Writes one leaf. Each row group takes four steps. Those that are const may run on any thread; each of the others
/// sees the row groups in order, on one thread, and does little.
class LeafWriter {
 public:
  /// Without `most_zones` the leaf gets no zone map; see ZoneMapWriter.
  LeafWriter(Leaf leaf, Schemes schemes, Edition edition, std::optional<size_t> most_zones);
  LeafWriter(const LeafWriter&) = delete;
  LeafWriter& operator=(const LeafWriter&) = delete;

  LeafWork compress(const Array& array, uint64_t first_row) const;
  /// Gives a coded row group its place in a dictionary; see OpenDictionary::try_join(). Work without rows ends the
  /// last.
  void assign_dictionary(LeafWork& work, bool may_grow);
  void compress_dictionary(LeafWork& work) const;
  void write(const LeafWork& work, ContainerWriter& file);

  bool has_open_dictionary() const { return dictionary_ != nullptr; }

  /// The memory of the dictionary that is open.
  uint64_t dictionary_bytes() const { return dictionary_ ? dictionary_->held_bytes() : 0; }

  /// Once no dictionary is open.
  LayoutNode finish(ContainerWriter& file);
  StoredStatistics statistics() const { return stored_statistics(total_, leaf_.field); }
  const std::vector<BloomGroup>& bloom_groups() const { return bloom_groups_; }

 private:
  const Leaf leaf_;
  const Schemes schemes_;
  std::unique_ptr<OpenDictionary> dictionary_;
  Statistics total_;
  std::optional<ZoneMapWriter> zone_map_;
  std::vector<LayoutNode> chunks_;
  std::vector<LayoutNode> codes_;  // Those that wait for their dictionary's entries.
  std::vector<BloomGroup> bloom_groups_;
};

}  // namespace tailrace::vortex
