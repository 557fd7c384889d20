#include "parquet/read/hybrid.h"

#include "array/array.h"
#include "codecs/protobuf.h"
#include "kernels/integers.h"

namespace tailrace::parquet::read {

using kernels::HybridRun;

Hybrid::Hybrid(uint32_t count) { runs_.push_back({count, 0}); }

Hybrid::Hybrid(Buffer bytes, unsigned bits, uint32_t count) : bytes_(std::move(bytes)), bits_(bits) {
  if (bits > 32) fail_corrupt("its packed values have {} bits", bits);
  const size_t value_bytes = ceil_div(bits, 8);
  const uint64_t greatest = std::min<uint64_t>(low_bits(bits), HybridRun::kPacked - 1);
  runs_.reserve(std::min<size_t>(bytes_.size() / 16, count / 64) + 8);
  Bytes rest(bytes_.span(), "a series of runs");
  for (uint32_t done = 0; done < count;) {
    if (rest.empty()) fail_corrupt("its runs end after {} of {} values", done, count);
    const uint64_t header = rest.read<uint8_t>(0) < 0x80 ? rest.take<uint8_t>() : take_varint(rest);
    const uint64_t missing = count - done;
    uint32_t content = 0;
    uint64_t length = 0;
    if (header % 2 == 1) {
      // Only the last run can have more than is needed, and some writers leave its padding out.
      length = std::min(8 * std::min(header / 2, missing), missing);
      if (bits != 0) content = HybridRun::kPacked + (bytes_.size() - rest.size());
      rest.take((length * bits + 7) / 8);
    } else {
      length = std::min(header / 2, missing);
      const ByteSpan value = rest.take(value_bytes).span();
      for (size_t i = 0; i < value_bytes; ++i) content |= std::to_integer<uint32_t>(value[i]) << (8 * i);
      if (content > greatest) fail_corrupt("a run of values of {} bits repeats {}", bits, content);
    }
    done += length;
    if (length != 0) runs_.push_back({done, content});
  }
}

Hybrid Hybrid::from_bit_packed(ByteSpan bytes, unsigned bits, uint32_t count) {
  Bitmap repacked(uint64_t{count} * bits, false);
  for (uint64_t bit = 0; bit < repacked.size(); ++bit) {
    const uint64_t mirrored = bit / bits * bits + (bits - 1 - bit % bits);
    repacked.set(mirrored, (std::to_integer<unsigned>(bytes[bit / 8]) >> (7 - bit % 8) & 1) != 0);
  }
  Hybrid hybrid(count);
  hybrid.bytes_ = repacked.finish();
  hybrid.bits_ = bits;
  hybrid.runs_[0].content = HybridRun::kPacked;
  return hybrid;
}

Bitmap Hybrid::at_least(uint32_t least) const {
  const uint32_t count = size();
  Bitmap marks;
  if (least == 0 || least > low_bits(bits_)) {
    marks.resize(count, least == 0);
  } else if (runs_.size() == 1 && runs_[0].content < HybridRun::kPacked) {
    marks.resize(count, runs_[0].content >= least);
  } else if (bits_ == 1) {
    marks = Bitmap::uninitialized(count);
    kernels::read_hybrid_bits(bytes_.span(), runs_, marks.words());
  } else {
    marks = Bitmap::uninitialized(count);
    alignas(64) uint32_t values[kBlockRows];
    for (uint32_t done = 0; done < count; done += kBlockRows) {
      const size_t in_block = std::min<size_t>(kBlockRows, count - done);
      read(done, {values, in_block});
      kernels::mark_in_range(values, in_block, sizeof(uint32_t), least, UINT32_MAX - least, marks.words() + done / 64);
    }
  }
  marks.fill(count, 64 * marks.word_count(), false);
  return marks;
}

}  // namespace tailrace::parquet::read
