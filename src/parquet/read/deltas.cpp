// A header: the values in a block, the miniblocks in a block, the number of values, and the first value. Then blocks:
// the least delta, a byte for the width of each miniblock, and the miniblocks, which are the deltas less the least.
#include "parquet/read/deltas.h"

#include "base/error.h"
#include "codecs/protobuf.h"
#include "kernels/unpack.h"
#include "parquet/read/limits.h"

namespace tailrace::parquet::read {
namespace {

uint64_t take_signed_varint(Bytes& bytes) { return zigzag_decode(take_varint(bytes)); }

}  // namespace

Buffer take_deltas(Bytes& bytes, uint64_t count, unsigned width) {
  const uint64_t block_values = take_varint(bytes);
  const uint64_t miniblocks = take_varint(bytes);
  const uint64_t declared = take_varint(bytes);
  const uint64_t first = take_signed_varint(bytes);
  if (declared != count) fail_corrupt("it has {} deltas, expected {}", declared, count);
  if (count > limits::kParquetPageValues) {
    fail(ErrorCode::kLimit, "it has {} deltas, and the limit is {}", count, limits::kParquetPageValues);
  }
  if (miniblocks == 0 || miniblocks > block_values || block_values > UINT32_MAX ||
      block_values % (8 * miniblocks) != 0) {
    fail_corrupt("its blocks of {} deltas cannot have {} miniblocks", block_values, miniblocks);
  }
  if (count > 1 && ceil_div(count - 1, block_values) * (1 + miniblocks) > bytes.size()) {
    fail_corrupt("{} bytes cannot hold {} deltas", bytes.size(), count);
  }

  const uint64_t miniblock_values = block_values / miniblocks;
  Vector<std::byte> values(count * width);
  if (count > 0) std::memcpy(values.data(), &first, width);
  for (uint64_t done = 1; done < count;) {
    const uint64_t least = take_signed_varint(bytes);
    const Bytes widths = bytes.take(miniblocks);
    for (uint64_t i = 0; i < miniblocks && done < count; ++i) {
      const unsigned bits = widths.read<uint8_t>(i);
      if (bits > 64) fail_corrupt("its deltas have {} bits", bits);
      const uint64_t used = std::min(miniblock_values, count - done);
      check_within(bytes.what(), bytes.size(), 0, ceil_div(used * bits, 8));
      kernels::add_packed_deltas(bytes.span(), bits, least, used, width, &values[done * width]);
      // The last miniblock is padded to its full size, though some writers leave that out at the end of a page.
      bytes.take(std::min<uint64_t>(miniblock_values / 8 * bits, bytes.size()));
      done += used;
    }
  }
  return values.finish();
}

}  // namespace tailrace::parquet::read
