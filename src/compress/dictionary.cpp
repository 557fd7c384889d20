#include "compress/dictionary.h"

#include "base/sampling.h"
#include "compress/string_sample.h"

namespace tailrace {
namespace {

/// The sample is short runs of rows, so that it sees both repeats that are neighbours and those that are far apart.
constexpr uint64_t kSampleRuns = 512;
constexpr uint64_t kRunRows = 4;

/// Long strings are sampled more thinly, since the sample copies them.
constexpr uint64_t kSampleBytes = 256 * kKiB;

uint64_t most_entries(uint64_t rows, DictionaryCosts costs) {
  uint64_t most = 0;
  for (unsigned code_bits = 0; code_bits <= 24; ++code_bits) {
    const double saved = rows * costs.row_bits - round_up(rows, kBlockRows) * code_bits - 2 * kNodeBits;
    if (saved <= 0) break;
    const double entries = std::min<double>(uint64_t{1} << code_bits, saved / costs.entry_bits);
    most = std::max(most, static_cast<uint64_t>(entries));
  }
  return most;
}

/// About how many distinct values there are in `rows` rows like these.
uint64_t estimate_distinct(const Column& column, unsigned width, uint64_t rows) {
  DistinctValues distinct(width);
  uint64_t sampled = 0;
  for (uint64_t run = 0; run < kSampleRuns && distinct.bytes().size() < kSampleBytes; ++run) {
    const uint64_t begin = sample_position(run, kSampleRuns, column.size / kRunRows) * kRunRows;
    uint32_t codes[kRunRows];
    distinct.encode(column, {begin, begin + kRunRows}, codes);
    for (uint64_t row = begin; row < begin + kRunRows; ++row) sampled += column.is_valid(row);
  }
  const uint64_t repeats = sampled - distinct.size();
  if (repeats == 0) return sampled < kSampleRuns / 8 ? sampled : rows;
  // Among n values that are equally likely, a sample of s has about s * s / 2n repeats. Not all n turn up in the rows.
  const double population = static_cast<double>(sampled) * distinct.size() / (2 * repeats);
  return static_cast<uint64_t>(population * rows / (population + rows));
}

}  // namespace

DictionaryCosts string_dictionary_costs(const Column& strings) {
  constexpr double kBitsPerByte = 3;
  constexpr double kOffsetAndLengthBits = 16;
  const double valid_rows = std::max<uint64_t>(strings.size - strings.null_count, 1);
  const double bits = kBitsPerByte * string_bytes(strings);
  return {.row_bits = bits / std::max<uint64_t>(strings.size, 1) + kOffsetAndLengthBits,
          .entry_bits = bits / valid_rows + kOffsetAndLengthBits};
}

std::optional<uint64_t> affordable_entries(const Column& first, unsigned width, uint64_t rows, DictionaryCosts costs) {
  const uint64_t most = most_entries(rows, costs);
  if (most == 0 || first.null_count == first.size) return std::nullopt;
  // Where either is small, coding the rows until the limit is broken is quicker than a sample.
  if (std::min(most, first.size) <= kSampleRuns * kRunRows) return most;
  if (estimate_distinct(first, width, rows) > most) return std::nullopt;
  return most;
}

std::optional<CodedRows> try_dictionary(const Column& column, unsigned width, DictionaryCosts costs, Cascade cascade) {
  bool& failed = cascade.choices().dictionary_failed;
  if (failed) return std::nullopt;
  if (const std::optional<uint64_t> most = affordable_entries(column, width, column.size, costs)) {
    DistinctValues distinct(width, {.entries = *most});
    Vector<uint32_t> codes(column.size);
    if (distinct.encode(column, {0, column.size}, codes.data()) == column.size) {
      return CodedRows{distinct.entries(), codes.finish()};
    }
  }
  failed = true;
  return std::nullopt;
}

}  // namespace tailrace
