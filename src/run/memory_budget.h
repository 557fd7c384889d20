// One run's memory limit, and the one table of how it is shared.
#pragma once

#include <atomic>
#include <cstdint>

namespace tailrace {

/// A part of the work whose size follows the memory limit. memory_budget.cpp has each one's fraction and floor.
enum class Share : uint8_t {
  kReadAhead,      ///< Bytes that are requested ahead of decoding.
  kSplit,          ///< The stored bytes of one split.
  kBatch,          ///< The decoded bytes of one batch.
  kTaskParts,      ///< The parts that one task offers to idle threads.
  kSurvey,         ///< The values that the survey of a table's text keeps for its first scan.
  kTextUnit,       ///< The text that one task prints.
  kParquetGroup,   ///< The rows that are gathered for a row group of Parquet.
  kVortexGroup,    ///< The rows that are gathered to be compressed as Vortex.
  kPartitionRows,  ///< The rows that wait for their partitions' files.
};

/// Counts the bytes of work in flight against a limit. Thread-safe.
///
/// It never blocks or refuses. Whoever could run ahead asks has_room() first, and whoever must go on does so anyway, so
/// a tight limit slows a run but cannot hang it.
class MemoryBudget {
 public:
  /// A `limit` of 0 means none.
  MemoryBudget(uint64_t limit, unsigned threads) : limit_(limit), threads_(threads) {}

  uint64_t limit() const { return limit_; }

  /// The bytes that `part` may take, which are at most `usual`. They depend on the limit alone and never on what is
  /// free, so neither do the bytes of a file that is written.
  uint64_t share(Share part, uint64_t usual = UINT64_MAX) const;

  bool has_room(uint64_t bytes) const;
  void add(uint64_t bytes) { in_flight_ += bytes; }
  void remove(uint64_t bytes) { in_flight_ -= bytes; }

 private:
  uint64_t limit_;
  unsigned threads_;
  std::atomic<uint64_t> in_flight_ = 0;
};

}  // namespace tailrace
