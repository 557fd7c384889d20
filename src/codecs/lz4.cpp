#include "codecs/lz4.h"

#include <lz4frame.h>

#include "base/error.h"

namespace tailrace {

Vector<std::byte> lz4_decompress(ByteSpan frame, uint64_t size) {
  constexpr uint64_t kGreatestExpansion = 255;  // A byte of a match's length stands for 255 more.
  if (size > frame.size() * kGreatestExpansion) {
    fail_corrupt("an LZ4 frame of {} bytes cannot hold {}", frame.size(), size);
  }
  Vector<std::byte> bytes(size);

  LZ4F_dctx* created = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&created, LZ4F_VERSION))) {
    fail(ErrorCode::kLimit, "there is no memory for an LZ4 context");
  }
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context(created,
                                                                                     LZ4F_freeDecompressionContext);
  size_t written = size;
  size_t consumed = frame.size();
  const LZ4F_decompressOptions_t options{.stableDst = 1};
  const size_t awaited = LZ4F_decompress(context.get(), bytes.data(), &written, frame.data(), &consumed, &options);
  if (LZ4F_isError(awaited)) fail_corrupt("an LZ4 frame is damaged: {}", LZ4F_getErrorName(awaited));
  if (awaited != 0 || written != size) fail_corrupt("an LZ4 frame does not end after the expected {} bytes", size);
  return bytes;
}

void lz4_compress(ByteSpan bytes, Vector<std::byte>& out) {
  const size_t bound = LZ4F_compressFrameBound(bytes.size(), nullptr);
  const size_t size = LZ4F_compressFrame(out.room_for(bound), bound, bytes.data(), bytes.size(), nullptr);
  if (LZ4F_isError(size)) fail(ErrorCode::kLimit, "LZ4 could not compress: {}", LZ4F_getErrorName(size));
  out.resize(out.size() + size);
}

}  // namespace tailrace
