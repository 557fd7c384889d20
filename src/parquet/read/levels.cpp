#include "parquet/read/levels.h"

#include "base/error.h"

namespace tailrace::parquet::read {
namespace {

std::span<const uint64_t> words_of(const Bitmap& bits) { return {bits.words(), bits.word_count()}; }

/// Whether each bit of `part` is also set in `whole`, which has as many.
bool is_subset(const Bitmap& part, const Bitmap& whole) {
  uint64_t outside = 0;
  for (size_t i = 0; i < part.word_count(); ++i) outside |= part.words()[i] & ~whole.words()[i];
  return outside == 0;
}

void check_greatest(const Hybrid& levels, unsigned greatest, const char* kind) {
  const bool fills_bits = std::has_single_bit(greatest + 1);
  if (fills_bits || levels.at_least(greatest + 1).view().count_set() == 0) return;
  fail_corrupt("a {} level is above the column's greatest, {}", kind, greatest);
}

}  // namespace

Levels::Levels(const Leaf& leaf, const Hybrid& repetitions, Hybrid definitions)
    : definitions_(std::move(definitions)), depths_(leaf.max_repetition() + 1), validities_(leaf.max_definition + 1) {
  check_greatest(definitions_, leaf.max_definition, "definition");
  check_greatest(repetitions, leaf.max_repetition(), "repetition");
  depths_[0].slots = definitions_.size();
  if (leaf.max_repetition() > 0) find_lists(leaf, repetitions);
}

void Levels::find_lists(const Leaf& leaf, const Hybrid& repetitions) {
  Bitmap repeated;  // The entries that add to a list at the depth above, or to a deeper one.
  for (unsigned number = 0; number < depths_.size(); ++number) {
    Depth& depth = depths_[number];
    depth.least_level = number == 0 ? 0 : leaf.element_definitions[number - 1];
    depth.starts = definitions_.at_least(depth.least_level);
    if (!leaf.may_pad_null_lists && !is_subset(repeated, depth.starts)) {
      fail_corrupt("an entry adds to a list, but is defined as no element of it");
    }
    if (number < leaf.max_repetition()) {
      repeated = repetitions.at_least(number + 1);
      for (size_t i = 0; i < repeated.word_count(); ++i) depth.starts.words()[i] &= ~repeated.words()[i];
    }
    depth.slots = depth.starts.view().count_set();
  }
  continues_row_ = !depths_[0].starts[0];

  for (unsigned number = 0; number < leaf.max_repetition(); ++number) {
    Depth& lists = depths_[number];
    const Depth& elements = depths_[number + 1];
    lists.offsets.resize(lists.slots + size_t{1});
    kernels::rank_marks(words_of(lists.starts), elements.starts.words(), lists.offsets.data());
    lists.offsets.back() = elements.slots;
  }
}

const Buffer& Levels::validity(unsigned depth, unsigned level) const {
  static const Buffer all_valid;
  const Depth& slots = depths_[depth];
  if (level <= slots.least_level) return all_valid;
  return validities_[level].get([&] {
    Bitmap defined = definitions_.at_least(level);
    if (slots.starts.empty()) return defined.view().count_set() == slots.slots ? Buffer() : defined.finish();
    if (is_subset(slots.starts, defined)) return Buffer();
    Bitmap valid = Bitmap::uninitialized(slots.slots);
    kernels::extract_bits(defined.words(), words_of(slots.starts), valid.words());
    return valid.finish();
  });
}

}  // namespace tailrace::parquet::read
