// Parquet's hybrid of repeats and packed values, which holds levels, a dictionary's codes, and sometimes booleans.
#pragma once

#include "base/bitmap.h"
#include "kernels/unpack.h"

namespace tailrace::parquet::read {

/// Only the runs' headers are read at first. Any values can then be unpacked, straight to where they are needed.
class Hybrid {
 public:
  /// `count` zeros.
  explicit Hybrid(uint32_t count = 0);

  /// `count` values of `bits` bits. Throws kCorrupt if the bytes do not hold them.
  Hybrid(Buffer bytes, unsigned bits, uint32_t count);

  /// From the older BIT_PACKED encoding of levels, which has no runs and puts the highest bit first.
  static Hybrid from_bit_packed(ByteSpan bytes, unsigned bits, uint32_t count);

  uint32_t size() const { return runs_.empty() ? 0 : runs_.back().end; }

  void read(uint32_t first, std::span<uint32_t> out) const {
    kernels::read_hybrid(bytes_.span(), bits_, runs_, first, out);
  }

  /// A bit for each value, set if it is `least` or more. The bits past the last are clear.
  Bitmap at_least(uint32_t least) const;

 private:
  Buffer bytes_;
  unsigned bits_ = 0;
  Vector<kernels::HybridRun> runs_;
};

}  // namespace tailrace::parquet::read
