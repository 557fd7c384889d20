#include "base/file_bytes.h"

#include <numeric>

#include "base/error.h"
#include "base/pending_read.h"
#include "base/resources.h"

namespace tailrace {

FileBytes::FileBytes(Buffer memory, std::string name)
    : memory_(std::move(memory)), size_(memory_.size()), name_(std::move(name)) {}

FileBytes::FileBytes(std::shared_ptr<const Source> source, std::string name)
    : source_(std::move(source)), coalescing_(source_->coalescing()), size_(source_->size()), name_(std::move(name)) {
  if (is_remote()) pending_reads_ = std::make_shared<PendingReads>(source_);
}

/// The bytes, if they are in memory or on their way there.
std::optional<Buffer> FileBytes::borrow(const Extent& extent) const {
  check_within("the file", size_, extent.offset, extent.length);
  if (in_memory()) {
    current_counters().bytes_read += extent.length;
    return memory_.slice(extent.offset, extent.length);
  }
  const std::shared_ptr<PendingRead> pending = pending_reads_ ? pending_reads_->find(extent) : nullptr;
  return pending ? std::optional(pending->wait_for(extent)) : std::nullopt;
}

Buffer FileBytes::read(uint64_t offset, uint64_t length) const {
  if (std::optional<Buffer> borrowed = borrow({offset, length})) return *std::move(borrowed);
  Vector<std::byte> bytes(length);
  const Source::Range range{offset, bytes};
  if (length != 0) read_ranges({&range, 1});
  return bytes.finish();
}

void FileBytes::read_into(uint64_t offset, std::span<std::byte> destination) const {
  if (const std::optional<Buffer> borrowed = borrow({offset, destination.size()})) {
    return copy_bytes(destination.data(), borrowed->data(), destination.size());
  }
  const Source::Range range{offset, destination};
  if (!destination.empty()) read_ranges({&range, 1});
}

std::vector<Buffer> FileBytes::read(std::span<const Extent> extents) const {
  std::vector<Buffer> results(extents.size());
  for (size_t i = 0; i < extents.size(); ++i) {
    check_within("the file", size_, extents[i].offset, extents[i].length);
    if (in_memory()) results[i] = read(extents[i].offset, extents[i].length);
  }
  if (in_memory() || extents.empty()) return results;

  std::vector<size_t> order(extents.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return extents[i].offset; });
  std::vector<Source::Range> ranges;
  for (size_t first = 0, last = 0; first < order.size(); first = last) {
    const uint64_t begin = extents[order[first]].offset;
    uint64_t end = begin + extents[order[first]].length;
    for (last = first + 1; last < order.size(); ++last) {
      const Extent& next = extents[order[last]];
      const uint64_t merged_end = std::max(end, next.offset + next.length);
      if (next.offset > saturating_add(end, coalescing_.max_gap) || merged_end - begin > coalescing_.max_bytes) break;
      end = merged_end;
    }
    Vector<std::byte> bytes(end - begin);
    ranges.push_back({begin, bytes});
    const Buffer merged = bytes.finish();
    for (size_t i = first; i < last; ++i) {
      results[order[i]] = merged.slice(extents[order[i]].offset - begin, extents[order[i]].length);
    }
  }
  read_ranges(ranges);
  return results;
}

void FileBytes::read_ranges(std::span<const Source::Range> ranges) const {
  source_->read(ranges);
  Counters& counters = current_counters();
  counters.read_requests += ranges.size();
  for (const Source::Range& range : ranges) counters.bytes_read += range.destination.size();
}

}  // namespace tailrace
