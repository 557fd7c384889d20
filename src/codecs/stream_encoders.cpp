#include "codecs/stream_encoders.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/assert.h"
#include "base/error.h"
#include "kernels/crc32.h"

namespace tailrace {
namespace {

size_t checked_zstd(size_t result) {
  if (ZSTD_isError(result)) fail(ErrorCode::kLimit, "Zstandard could not compress: {}", ZSTD_getErrorName(result));
  return result;
}

}  // namespace

DeflatedBlock deflate_block(ByteSpan bytes, int level, StreamPart part) {
  TAILRACE_ASSERT(bytes.size() <= UINT32_MAX);
  constexpr int kNoFraming = -MAX_WBITS;
  constexpr int kUsualMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, kNoFraming, kUsualMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> ending(&stream, deflateEnd);

  DeflatedBlock block{.crc = kernels::crc32(bytes), .size = static_cast<uint32_t>(bytes.size())};
  constexpr size_t kFlushMarkerBytes = 16;  // deflateBound() does not count it, and it takes at most 6.
  const size_t bound = deflateBound(&stream, bytes.size()) + kFlushMarkerBytes;
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = block.size;
  stream.next_out = reinterpret_cast<Bytef*>(block.bytes.room_for(bound));
  stream.avail_out = bound;
  const bool is_last = part == StreamPart::kLast;
  const int status = deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  if (status != (is_last ? Z_STREAM_END : Z_OK) || stream.avail_out == 0) {
    fail(ErrorCode::kLimit, "gzip could not compress: zlib gave status {}", status);
  }
  block.bytes.resize(stream.total_out);
  return block;
}

ByteSpan GzipFraming::header() {
  // The magic, the method, no flags, no time, no extra flags, and an unknown operating system.
  static constexpr uint8_t kHeader[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xff};
  return std::as_bytes(std::span(kHeader));
}

void GzipFraming::add(const DeflatedBlock& block) {
  trailer_.crc = crc32_combine(trailer_.crc, block.crc, block.size);
  trailer_.size += block.size;
}

ZstdEncoder::ZstdEncoder(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  checked_zstd(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level));
  checked_zstd(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1));
}

Vector<std::byte> ZstdEncoder::encode(ByteSpan bytes, StreamPart part) {
  const ZSTD_EndDirective directive = part == StreamPart::kLast ? ZSTD_e_end : ZSTD_e_flush;
  const size_t room = ZSTD_compressBound(bytes.size());
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  Vector<std::byte> encoded;
  for (bool has_more = true; has_more;) {
    ZSTD_outBuffer out{encoded.room_for(room), room, 0};
    has_more = checked_zstd(ZSTD_compressStream2(context_.get(), &out, &in, directive)) != 0;
    encoded.resize(encoded.size() + out.pos);
  }
  return encoded;
}

}  // namespace tailrace
