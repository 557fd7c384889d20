// The checksum kernels against zlib and xxHash, at every length around their vectors' and blocks' ends.
#include <doctest/doctest.h>
#include <xxhash.h>
#include <zlib.h>

#include <random>
#include <vector>

#include "kernels/crc32.h"
#include "kernels/xxh3.h"
#include "support/simd.h"

namespace tailrace::kernels {
namespace {

TEST_CASE("checksums are those of the libraries") {
  std::mt19937 random(1);
  std::vector<uint8_t> noise(4300);
  for (uint8_t& byte : noise) byte = static_cast<uint8_t>(random());
  testing::for_each_simd_level([&] {
    for (uint32_t length = 0; length < 4200; ++length) {
      const uint8_t* start = noise.data() + length % 67;
      const ByteSpan bytes = std::as_bytes(std::span(start, length));
      const auto before = static_cast<uint32_t>(random());
      INFO(length, " bytes");
      REQUIRE(crc32(bytes, before) == ::crc32(before, start, length));
      REQUIRE(xxh3(bytes) == XXH3_64bits(start, length));
    }
    CHECK(crc32({}, 7) == 7);
  });
}

}  // namespace
}  // namespace tailrace::kernels
