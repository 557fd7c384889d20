#include <doctest/doctest.h>

#include <numeric>
#include <random>
#include <vector>

#include "base/bitmap.h"
#include "base/int256.h"
#include "base/page_size_chooser.h"
#include "base/pool.h"
#include "base/search.h"

namespace tailrace {
namespace {

TEST_CASE("bitmaps append and combine at any bit offset") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    const uint64_t words[] = {random(), random(), random(), random(), random()};
    const BitView bits(words, random() % 64, random() % 256);
    const uint64_t at = random() % 130;
    Bitmap appended(at, true);
    appended.append(bits);
    Bitmap combined(at + bits.size() + 3, true);
    combined.and_with(bits, at);
    uint64_t set = 0;
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < bits.size(); ++i) {
      set += bits[i];
      wrong += appended[at + i] != bits[i] || combined[at + i] != bits[i];
    }
    CHECK(wrong == 0);
    CHECK(bits.count_set() == set);
    CHECK(appended.view().count_set() == at + set);
    CHECK(combined.view().count_set() == at + set + 3);
  }
}

TEST_CASE("searches count the values below any bound") {
  for (size_t size = 0; size < 70; ++size) {
    std::vector<uint32_t> values(size);
    std::iota(values.begin(), values.end(), 1);
    for (uint64_t bound = 1; bound <= size + 2; ++bound) {
      const size_t expected = std::min<size_t>(bound - 1, size);
      CHECK(count_below<uint32_t>(values, bound) == expected);
      CHECK(count_below_from<uint32_t>(values, expected / 3, bound) == expected);
    }
  }
}

TEST_CASE("256-bit arithmetic carries between words") {
  Int256 value = Int256::power_of_ten(38) * Int256::power_of_ten(38);
  CHECK((value == Int256::power_of_ten(76)));
  CHECK((-value < Int256(-1)));
  CHECK_FALSE(value.fits(16));
  CHECK((value - Int256(1)).divide_unsigned(1000) == 999);
}

TEST_CASE("fresh memory costs little more than it would in the cheaper page size, as that changes") {
  using Cost = PageSizeChooser::Cost;
  const struct {
    const char* name;
    Cost huge;
    Cost small;
  } phases[] = {
      {"huge pages are at hand", Cost(140), Cost(800)},    {"they have gone back to the host", Cost(7700), Cost(800)},
      {"so have the small ones", Cost(7700), Cost(9000)},  {"small ones have been freed", Cost(7700), Cost(800)},
      {"huge ones have been freed", Cost(140), Cost(800)},
  };
  constexpr int kFaults = 5000;
  PageSizeChooser chooser;
  for (const auto& phase : phases) {
    Cost spent{0};
    for (int i = 0; i < kFaults; ++i) {
      const PageSize size = chooser.next();
      const Cost cost = size == PageSize::kHuge ? phase.huge : phase.small;
      chooser.record(size, cost);
      spent += cost;
    }
    INFO(phase.name);
    CHECK(spent.count() < 1.2 * kFaults * std::min(phase.huge, phase.small).count());
  }
}

TEST_CASE("the pool's blocks never overlap") {
  Allocator& pool = *default_allocator();
  std::mt19937 random(1);
  std::vector<std::span<uint8_t>> live;
  for (int round = 0; round < 2000 || !live.empty(); ++round) {
    if (round < 2000 && (live.empty() || random() % 3 != 0)) {
      const size_t size = 1 + random() % (round % 500 == 0 ? 40 * kMiB : 40 * kKiB);
      live.emplace_back(static_cast<uint8_t*>(pool.allocate(size)), size);
      CHECK(reinterpret_cast<uintptr_t>(live.back().data()) % 64 == 0);
      std::memset(live.back().data(), static_cast<uint8_t>(size), size);
      continue;
    }
    std::swap(live[random() % live.size()], live.back());
    const std::span<uint8_t> block = live.back();
    live.pop_back();
    CHECK(std::memcmp(block.data(), block.data() + 1, block.size() - 1) == 0);
    CHECK(block[0] == static_cast<uint8_t>(block.size()));
    pool.deallocate(block.data(), block.size());
  }
}

}  // namespace
}  // namespace tailrace
