// Our decoder of Zstandard against libzstd's encoder. It is called directly, so that no frame falls back to libzstd.
#include <doctest/doctest.h>
#include <zstd.h>

#include <random>
#include <vector>

#include "codecs/zstd_frame.h"
#include "support/simd.h"

namespace tailrace::testing {
namespace {

/// Stretches of noise in few or many symbols, runs, and copies from near and far, some of them long.
std::vector<std::byte> content_with_copies(size_t size, std::mt19937_64& random) {
  const unsigned symbols = 1 << (1 + random() % 8);
  const unsigned longest = 1 << (2 + random() % 16);
  const unsigned copy_percent = random() % 100;
  std::vector<std::byte> bytes;
  size_t offset = 1;
  while (bytes.size() < size) {
    const size_t length = 1 + random() % (random() % 50 == 0 ? longest : 12);
    if (bytes.empty() || random() % 100 >= copy_percent) {
      for (size_t i = 0; i < length; ++i) bytes.push_back(static_cast<std::byte>(random() % (1 + random() % symbols)));
      continue;
    }
    const size_t choices[] = {offset, offset - (offset > 1), 1 + random() % 40, 1 + random() % bytes.size()};
    offset = std::min(choices[random() % 4], bytes.size());
    for (size_t i = 0; i < length + 2; ++i) bytes.push_back(std::byte{bytes[bytes.size() - offset]});
  }
  bytes.resize(size);
  return bytes;
}

std::vector<std::byte> zstd_frame_of(ByteSpan content, std::mt19937_64& random) {
  constexpr int kLevels[] = {-3, 1, 3, 7, 16};
  ZSTD_CCtx* context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, kLevels[random() % std::size(kLevels)]);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, random() % 4 == 0);
  ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, random() % 4 != 0);
  if (random() % 4 == 0) ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, static_cast<int>(10 + random() % 8));
  std::vector<std::byte> frame(ZSTD_compressBound(content.size()));
  frame.resize(ZSTD_compress2(context, frame.data(), frame.size(), content.data(), content.size()));
  ZSTD_freeCCtx(context);
  return frame;
}

TEST_CASE("Zstandard's frames are decoded, and must fill the output exactly") {
  std::mt19937_64 random(1);
  for (unsigned round = 0; round < 150; ++round) {
    INFO("round ", round);
    const std::vector<std::byte> content =
        content_with_copies(1 + random() % (round % 10 == 0 ? 600'000 : 4 << round % 14), random);
    const std::vector<std::byte> frame = zstd_frame_of(content, random);
    for_each_simd_level([&] {
      std::vector<std::byte> found(content.size());
      REQUIRE(zstd::decode_frame(frame, found));
      CHECK(bool(found == content));
      CHECK(!zstd::decode_frame(std::span(frame).first(frame.size() - 1), found));
      CHECK(!zstd::decode_frame(frame, std::span(found).subspan(1)));
    });
  }
}

}  // namespace
}  // namespace tailrace::testing
