#include "codecs/zstd.h"

#include <zstd.h>

#include "base/error.h"
#include "codecs/zstd_frame.h"
#include "kernels/zstd.h"

namespace tailrace {
namespace {

/// The densest block is a run: four bytes for 128 KiB.
constexpr uint64_t kGreatestExpansion = 32 * kKiB;

/// Below this, most of the time goes into making tables, at which libzstd is quicker.
constexpr uint64_t kLeastOwnFrame = 8 * kKiB;

template <auto Create, auto Free>
auto* thread_context() {
  thread_local std::unique_ptr<std::remove_pointer_t<decltype(Create())>, decltype(Free)> context(nullptr, Free);
  if (!context) context.reset(Create());
  if (!context) fail(ErrorCode::kLimit, "there is no memory for a Zstandard context");
  return context.get();
}

}  // namespace

void zstd_decompress(ByteSpan frame, std::span<std::byte> out, ByteSpan dictionary) {
  const bool is_worth_trying = frame.size() >= kLeastOwnFrame && dictionary.empty() && kernels::suits_zstd();
  if (is_worth_trying && zstd::decode_frame(frame, out)) return;
  const size_t size =
      ZSTD_decompress_usingDict(thread_context<ZSTD_createDCtx, ZSTD_freeDCtx>(), out.data(), out.size(), frame.data(),
                                frame.size(), dictionary.data(), dictionary.size());
  if (ZSTD_isError(size)) fail_corrupt("a Zstandard frame is damaged: {}", ZSTD_getErrorName(size));
  if (size != out.size()) fail_corrupt("a Zstandard frame holds {} bytes, expected {}", size, out.size());
}

Vector<std::byte> zstd_decompress(ByteSpan frame, uint64_t size, ByteSpan dictionary) {
  if (size > frame.size() * kGreatestExpansion) {
    fail_corrupt("a Zstandard frame of {} bytes cannot hold {}", frame.size(), size);
  }
  Vector<std::byte> bytes(size);
  zstd_decompress(frame, bytes, dictionary);
  return bytes;
}

void zstd_compress(ByteSpan bytes, int level, Vector<std::byte>& out) {
  const size_t bound = ZSTD_compressBound(bytes.size());
  const size_t size = ZSTD_compressCCtx(thread_context<ZSTD_createCCtx, ZSTD_freeCCtx>(), out.room_for(bound), bound,
                                        bytes.data(), bytes.size(), level);
  if (ZSTD_isError(size)) fail(ErrorCode::kLimit, "Zstandard could not compress: {}", ZSTD_getErrorName(size));
  out.resize(out.size() + size);
}

}  // namespace tailrace
