#include "codecs/lz4_blocks.h"

#include <lz4.h>

#include "base/error.h"

namespace tailrace {
namespace {

Vector<std::byte> room_for_lz4(ByteSpan input, uint64_t size) {
  constexpr uint64_t kGreatestExpansion = 255;  // A byte of a match's length stands for 255 more.
  if (size > input.size() * kGreatestExpansion) fail_corrupt("{} bytes of LZ4 cannot hold {}", input.size(), size);
  return Vector<std::byte>(size);
}

/// Returns how many bytes it has written, or a negative number if the block is damaged.
int64_t inflate_lz4_block(ByteSpan block, std::span<std::byte> out) {
  return LZ4_decompress_safe(reinterpret_cast<const char*>(block.data()), reinterpret_cast<char*>(out.data()),
                             static_cast<int>(block.size()), static_cast<int>(out.size()));
}

void fill_from_lz4_block(ByteSpan block, std::span<std::byte> out) {
  if (inflate_lz4_block(block, out) != std::ssize(out)) {
    fail_corrupt("an LZ4 block is damaged, or does not hold the expected {} bytes", out.size());
  }
}

/// Hadoop writes the size of some inflated bytes, and then one or more blocks that hold them, each after its own size.
/// Sizes are big-endian. Returns false if the input is not of that form.
bool fill_from_hadoop_blocks(ByteSpan input, std::span<std::byte> out) {
  const auto take_size = [&]() -> uint64_t {
    if (input.size() < sizeof(uint32_t)) return UINT64_MAX;
    const uint32_t size = __builtin_bswap32(load<uint32_t>(input.data()));
    input = input.subspan(sizeof(uint32_t));
    return size;
  };
  while (!input.empty()) {
    uint64_t missing = take_size();
    if (missing > out.size()) return false;
    while (missing > 0) {
      const uint64_t stored = take_size();
      if (stored > input.size()) return false;
      const int64_t written = inflate_lz4_block(input.first(stored), out.first(missing));
      if (written < 0) return false;
      input = input.subspan(stored);
      out = out.subspan(written);
      missing -= written;
    }
  }
  return out.empty();
}

}  // namespace

Vector<std::byte> lz4_block_decompress(ByteSpan block, uint64_t size) {
  Vector<std::byte> bytes = room_for_lz4(block, size);
  fill_from_lz4_block(block, bytes);
  return bytes;
}

Vector<std::byte> lz4_hadoop_or_block_decompress(ByteSpan input, uint64_t size) {
  Vector<std::byte> bytes = room_for_lz4(input, size);
  if (!fill_from_hadoop_blocks(input, bytes)) fill_from_lz4_block(input, bytes);
  return bytes;
}

}  // namespace tailrace
