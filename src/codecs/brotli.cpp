#include "codecs/brotli.h"

#include <brotli/decode.h>

#include "base/error.h"

namespace tailrace {

Vector<std::byte> brotli_decompress(ByteSpan stream, uint64_t size) {
  constexpr uint64_t kGreatestExpansion = 4 * kMiB;  // A block holds up to 16 MiB, and its header takes over 4 bytes.
  if (size > stream.size() * kGreatestExpansion) {
    fail_corrupt("{} bytes of Brotli cannot hold {}", stream.size(), size);
  }
  Vector<std::byte> bytes(size);
  size_t written = size;
  const BrotliDecoderResult result =
      BrotliDecoderDecompress(stream.size(), reinterpret_cast<const uint8_t*>(stream.data()), &written,
                              reinterpret_cast<uint8_t*>(bytes.data()));
  if (result != BROTLI_DECODER_RESULT_SUCCESS || written != size) {
    fail_corrupt("the Brotli data is damaged, or does not hold the expected {} bytes", size);
  }
  return bytes;
}

}  // namespace tailrace
