#include "compress/string_sample.h"

namespace tailrace {
namespace {

/// Longer pieces would let a few rows speak for the column.
constexpr uint64_t kTypicalPieceBytes = 256;

}  // namespace

uint64_t string_bytes(const Column& strings) {
  if (strings.size == 0) return 0;
  return visit_strings(strings, [&](const auto& rows) {
    uint64_t bytes = 0;
    for (uint64_t row = 0; row < strings.size; ++row) bytes += rows.length(row);
    strings.valid_bits().for_each(false, [&](uint64_t row) { bytes -= rows.length(row); });
    return bytes;
  });
}

uint64_t StringSampler::random_below(uint64_t bound) {
  random_state_ = random_state_ * 6364136223846793005 + 1442695040888963407;  // Knuth's linear congruence.
  return static_cast<uint64_t>(Uint128{random_state_} * bound >> 64);
}

StringSample StringSampler::draw(uint64_t bytes) {
  if (bytes >= total_bytes_) return {strings_, total_bytes_, total_bytes_};

  // One row is drawn from each of `draws` equal parts, and gives the same share of its bytes as the others.
  const uint64_t whole_rows = ceil_div(bytes * strings_.size, total_bytes_);
  const uint64_t draws = std::max(whole_rows, ceil_div(bytes, kTypicalPieceBytes));
  const double share = draws == whole_rows ? 1.0 : 1.0 * bytes * strings_.size / total_bytes_ / draws;
  const double part_rows = 1.0 * strings_.size / draws;
  const uint64_t longest_piece = std::max(bytes / 8, kTypicalPieceBytes);

  Vector<char> text;
  Vector<int32_t> offsets(1, 0);
  text.reserve(2 * bytes);
  offsets.reserve(draws + 1);
  visit_strings(strings_, [&](const auto& rows) {
    for (uint64_t part = 0; part < draws; ++part) {
      const auto begin = static_cast<uint64_t>(part * part_rows);
      const uint64_t row = begin + random_below(static_cast<uint64_t>((part + 1) * part_rows) - begin);
      if (!strings_.is_valid(row)) continue;
      const std::string_view value = rows[row];
      const uint64_t length = std::min(static_cast<uint64_t>(share * value.size()), longest_piece);
      text.append(value.substr(random_below(value.size() - length + 1), length));
      offsets.push_back(static_cast<int32_t>(text.size()));
    }
  });

  StringSample sample{.bytes = text.size(), .source_bytes = total_bytes_};
  sample.strings.size = offsets.size() - 1;
  sample.strings.offsets = offsets.finish();
  sample.strings.data = {text.finish()};
  return sample;
}

}  // namespace tailrace
