// Integers and floats, which nearly every cascade ends in.
#pragma once

#include <span>

#include "compress/cascade.h"

namespace tailrace {

/// Fewer than 2^32 values, aligned for their type.
struct Numbers {
  NumberType type;
  /// A null row holds the value of some row that is not, so that it widens no range; see fill_gaps().
  Buffer values;
  /// Borrowed, and without bytes if no row is null.
  BitView valid = {};

  unsigned width() const { return width_of(type); }
  uint64_t size() const { return values.size() / width(); }

  /// The bits of a value, sign-extended if the type is a signed integer.
  uint64_t at(uint64_t row) const;

  /// A row as a scalar message.
  std::string scalar(uint64_t row) const;

  /// The values of some rows, without a validity.
  Numbers take(std::span<const uint32_t> rows) const;

  /// The same memory, with the validity left out.
  Column column() const { return {.size = size(), .values = values}; }
};

/// Chooses among the schemes that `cascade` allows.
StoredNode compress_numbers(const Numbers& numbers, Cascade cascade);

/// The same for integers whose parent records their type, so that they can take the narrowest of their signedness.
/// That type also holds `must_hold`.
StoredIntegers compress_narrowed(const Numbers& integers, Cascade cascade, uint64_t must_hold = 0);

inline StoredIntegers compress_indices(Vector<uint32_t> indices, Cascade cascade) {
  return compress_narrowed({NumberType::kU32, indices.finish()}, cascade);
}

/// The rows of `values` that are set in `exceptions`, as patches; nothing if none is. Readers apply patches at every
/// block, so the positions stay plain.
std::optional<StoredPatches> compress_patches(const Numbers& values, BitView exceptions, Cascade cascade);

/// The positions of the set bits.
Vector<uint32_t> positions_of(BitView bits);

/// From the last row of each run to the row after it, which is what a run-end array stores.
StoredIntegers compress_run_ends(Vector<uint32_t> last_rows, Cascade cascade);

}  // namespace tailrace
