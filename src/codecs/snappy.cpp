#include "codecs/snappy.h"

#include <snappy.h>

#include "base/error.h"
#include "codecs/protobuf.h"
#include "kernels/snappy.h"

namespace tailrace {

void snappy_compress(ByteSpan bytes, Vector<std::byte>& out) {
  auto* block = reinterpret_cast<char*>(out.room_for(snappy::MaxCompressedLength(bytes.size())));
  size_t size = 0;
  snappy::RawCompress(reinterpret_cast<const char*>(bytes.data()), bytes.size(), block, &size);
  out.resize(out.size() + size);
}

Vector<std::byte> snappy_decompress(ByteSpan block, uint64_t size) {
  constexpr uint64_t kGreatestExpansion = 22;  // Three bytes stand for a copy of 64.
  Bytes elements(block, "a Snappy block");
  const uint64_t declared = take_varint(elements);
  if (declared != size) fail_corrupt("a Snappy block holds {} bytes, expected {}", declared, size);
  if (size > block.size() * kGreatestExpansion) {
    fail_corrupt("a Snappy block of {} bytes cannot hold {}", block.size(), size);
  }
  Vector<std::byte> bytes(size);
  if (!kernels::decode_snappy(elements.span(), bytes)) fail_corrupt("a Snappy block is damaged");
  return bytes;
}

}  // namespace tailrace
