// For encodings whose values lie in blocks that decode independently, but only from their start: Zstd's frames and
// Pco's pages.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "array/selection.h"
#include "base/search.h"
#include "kernels/gather.h"

namespace tailrace {

/// The values of a selection that lie in one block.
struct BlockPart {
  size_t block;
  Selection values;   ///< Counted from the block's start.
  uint64_t position;  ///< Of the first, within the selection.
  bool is_whole;

  /// Whether the next read is likely to ask for the same block: this one stops inside it, or is a probe of one value.
  bool is_unfinished;
};

class BlockIndex {
 public:
  void add(uint64_t values) { ends_.push_back(value_count() + values); }

  uint64_t value_count() const { return ends_.empty() ? 0 : ends_.back(); }
  uint64_t values_in(size_t block) const { return ends_[block] - (block == 0 ? 0 : ends_[block - 1]); }

  /// Calls `visit(const BlockPart&)` for each block that has any of the values, in order.
  template <class Visit>
  void for_each(const Selection& values, const Visit& visit) const {
    for (uint64_t position = 0; position < values.size();) {
      const size_t block = count_below<uint64_t>(ends_, values[position] + 1);
      const uint64_t count = values.rank(ends_[block]) - position;
      visit(BlockPart{.block = block,
                      .values = values.slice(position, count).minus(ends_[block] - values_in(block)),
                      .position = position,
                      .is_whole = count == values_in(block),
                      .is_unfinished = values.bounds().end < ends_[block] || values.size() == 1});
      position += count;
    }
  }

 private:
  std::vector<uint64_t> ends_;
};

/// Keeps the decoded state of an array's most recently used blocks, so that reads in small steps decode each once.
/// Thread-safe, provided that a `Decoded` is.
template <class Decoded>
class KeptBlocks {
 public:
  /// The block's state if it has been kept, and otherwise a new one. `bytes` is what it holds once decoded.
  std::shared_ptr<Decoded> get(size_t block, uint64_t bytes, bool keep) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Decoded> decoded;
    if (const auto found = std::ranges::find(kept_, block, &Kept::block); found != kept_.end()) {
      decoded = std::move(found->decoded);
      kept_bytes_ -= found->bytes;
      kept_.erase(found);
    } else {
      decoded = std::make_shared<Decoded>();
    }
    if (!keep) return decoded;
    kept_.push_back({block, bytes, decoded});
    kept_bytes_ += bytes;
    while (kept_.size() > kMostBlocks || (kept_.size() > 2 && kept_bytes_ > kMostBytes)) {
      kept_bytes_ -= kept_.front().bytes;
      kept_.pop_front();
    }
    return decoded;
  }

 private:
  static constexpr size_t kMostBlocks = 64;
  static constexpr uint64_t kMostBytes = 16 * kMiB;

  struct Kept {
    size_t block;
    uint64_t bytes;
    std::shared_ptr<Decoded> decoded;
  };

  std::mutex mutex_;
  std::deque<Kept> kept_;
  uint64_t kept_bytes_ = 0;
};

/// Copies the values at `positions` of a decoded block.
inline void pick_values(const void* values, unsigned width, const Selection& positions, void* out) {
  const auto* bytes = static_cast<const std::byte*>(values);
  if (positions.is_range()) return copy_bytes(out, bytes + positions.base() * width, positions.size() * width);
  kernels::gather(values, positions.bounds().end, width, positions.offsets(), 0 - positions.base(), out);
}

/// Copies consecutive values to `positions` of the output.
inline void place_values(const void* values, unsigned width, const Selection& positions, void* out) {
  auto* bytes = static_cast<std::byte*>(out);
  if (positions.is_range()) return copy_bytes(bytes + positions.base() * width, values, positions.size() * width);
  kernels::scatter(values, width, positions.offsets(), 0 - positions.base(), out);
}

}  // namespace tailrace
