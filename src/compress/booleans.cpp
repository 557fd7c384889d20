#include "compress/booleans.h"

#include "compress/numbers.h"

namespace tailrace {
namespace {

/// Plain bits are read in place, so another form has to be this many times smaller to be worth decoding.
constexpr double kLeastGain = 2;

std::string bool_scalar(bool value) {
  const Column column{.size = 1, .values = Bitmap(1, value).finish()};
  return serialize_scalar(column, 0, {.type = bool_type()});
}

StoredNode store_rare_bits(BitView bits, bool rare, Cascade cascade) {
  Bitmap marks(bits);
  if (!rare) marks.invert();
  Vector<uint32_t> positions = positions_of(marks.view());
  const uint64_t count = positions.size();
  const Cascade below = cascade.below(Scheme::kSparse, 0).only(kPositionSchemes);
  return store_sparse(bool_scalar(!rare),
                      {count, compress_indices(std::move(positions), below), store_constant(bool_scalar(rare))});
}

StoredNode store_bit_runs(bool first, BitView run_ends, Cascade cascade) {
  Vector<uint32_t> last_rows = positions_of(run_ends);
  const uint64_t runs = last_rows.size();
  Bitmap values = Bitmap::uninitialized(runs);
  std::fill_n(values.words(), values.word_count(), first ? 0x5555555555555555 : 0xAAAAAAAAAAAAAAAA);
  return store_run_end(compress_run_ends(std::move(last_rows), cascade), store_bool(values.finish()), runs);
}

}  // namespace

StoredNode compress_bits(BitView bits, Cascade cascade) {
  const uint64_t size = bits.size();
  if (size == 0) return store_bool({});
  const uint64_t set = bits.count_set();
  if (set == 0 || set == size) return store_constant(bool_scalar(set != 0));

  const Bitmap run_ends = mark_bit_run_ends(bits);
  const auto cost_of = [&](Scheme scheme, uint64_t positions) {
    const double bits_each = std::max<unsigned>(std::bit_width(size), 16);
    return cascade.allows(scheme) ? kLeastGain * positions * bits_each + 2 * kNodeBits : static_cast<double>(size);
  };
  const double sparse_cost = cost_of(Scheme::kSparse, std::min(set, size - set));
  const double runs_cost = cost_of(Scheme::kRunEnd, run_ends.view().count_set());
  if (std::min(sparse_cost, runs_cost) >= size) return store_bool(Bitmap(bits).finish());
  if (sparse_cost <= runs_cost) return store_rare_bits(bits, set < size - set, cascade);
  return store_bit_runs(bits[0], run_ends.view(), cascade);
}

StoredValidity compress_validity(BitView valid, Cascade cascade) {
  if (!valid || valid.count_set() == valid.size()) return std::nullopt;
  return compress_bits(valid, cascade.validity());
}

Bitmap mark_bit_run_ends(BitView bits) {
  Bitmap ends = Bitmap::uninitialized(bits.size());
  for (uint64_t begin = 0; begin < bits.size(); begin += 64) {
    const uint64_t next = begin + 1 < bits.size() ? bits.word_at(begin + 1) : 0;
    ends.words()[begin / 64] = bits.word_at(begin) ^ next;
  }
  ends.set(bits.size() - 1, true);
  return ends;
}

}  // namespace tailrace
