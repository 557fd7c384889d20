#include "kernels/utf8.h"

#include <doctest/doctest.h>

#include <random>
#include <string>

#include "support/simd.h"
#include "support/utf8.h"

namespace tailrace::testing {
namespace {

/// The bytes on either side of every bound that UTF-8 has.
constexpr std::string_view kEdgeBytes =
    "\x01\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xEC\xED\xEE\xEF\xF0\xF1\xF3\xF4\xF5\xFF";

TEST_CASE("UTF-8 is validated as by the obvious code, wherever in the text four bytes lie") {
  for_each_simd_level([] {
    std::mt19937_64 random(1);
    constexpr size_t kCount = kEdgeBytes.size();
    size_t wrong = 0;
    for (size_t number = 0; number < kCount * kCount * kCount * kCount; ++number) {
      std::string four;
      for (size_t rest = number; four.size() < 4; rest /= kCount) four += kEdgeBytes[rest % kCount];
      if (random() % 4 == 0) four.resize(1 + random() % 3);
      const std::string text =
          std::string(random() % 400, 'a') + four + std::string(random() % 2 * (random() % 300), 'a');
      wrong += kernels::is_utf8(text) != is_utf8(four);
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("text of wide characters is UTF-8 just if it is cut between them") {
  for_each_simd_level([] {
    std::string text;
    while (text.size() < 700) text += "é水𝄞a";
    for (size_t begin = 0; begin < 10; ++begin) {
      for (size_t size = 0; begin + size <= text.size(); ++size) {
        const std::string part = text.substr(begin, size);
        REQUIRE(kernels::is_utf8(part) == is_utf8(part));
      }
    }
  });
}

}  // namespace
}  // namespace tailrace::testing
