// Damaged input gives an error or valid Arrow, under the caps on memory and rows that fuzz/exercise.cpp sets.
#include <doctest/doctest.h>
#include <sys/time.h>

#include <csignal>
#include <random>

#include "api/open.h"
#include "base/file_bytes.h"
#include "exercise.h"
#include "targets.h"
#include "trust/thorough.h"

namespace tailrace::testing {
namespace {

/// Cuts or changes the bytes, up to `most_changes` times. Half of the places are near the end, where footers are.
std::string damaged(std::string bytes, unsigned most_changes, std::mt19937_64& random) {
  constexpr uint64_t kEdges[] = {0, 1, 0x7F, 0x80, 0xFF, 0x400, 0xFFFF, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
  for (uint64_t changes = 1 + random() % most_changes; changes > 0 && !bytes.empty(); --changes) {
    const size_t reach = random() % 2 == 0 ? bytes.size() : bytes.size() / 4 + 1;
    const size_t at = bytes.size() - 1 - random() % reach;
    const size_t length = std::min(size_t{1} << random() % 4, bytes.size() - at);
    switch (random() % 16) {
      case 0: bytes.resize(at); break;
      case 1: bytes.erase(at, length); break;
      case 2:
      case 3: bytes.replace(at, length, bytes.substr(random() % (bytes.size() - length + 1), length)); break;
      case 4:
      case 5:
      case 6: std::memcpy(&bytes[at], &kEdges[random() % std::size(kEdges)], length); break;
      case 7:
      case 8:
      case 9: bytes[at] = static_cast<char>(bytes[at] + (random() % 2 == 0 ? 1 : -1)); break;
      default: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
    }
  }
  return bytes;
}

/// Turns a hang into an abort, for which doctest prints the round. It counts processor time, so load cannot trip it.
class HangGuard {
 public:
  HangGuard() {
    std::signal(SIGPROF, [](int) { std::abort(); });
    arm(20);
  }
  HangGuard(const HangGuard&) = delete;
  HangGuard& operator=(const HangGuard&) = delete;
  ~HangGuard() { arm(0); }

 private:
  static void arm(time_t seconds) {
    const itimerval timer{.it_value = {.tv_sec = seconds}};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }
};

uint64_t rounds_for(std::string_view target) {
  const bool is_columnar = target == "vortex" || target == "arrays" || target == "parquet";
  if (is_thorough()) return is_columnar ? 100'000 : 20'000;
  return is_columnar ? 1000 : 200;
}

TEST_CASE("damaged input gives an error or a valid result") {
  for (const fuzz::Target& target : fuzz::targets()) {
    const std::vector<std::string> seeds = target.seeds();
    REQUIRE(!seeds.empty());
    uint64_t accepted = 0;
    for (uint64_t round = 0; round < rounds_for(target.name); ++round) {
      INFO(std::string(target.name), ", round ", round);
      std::mt19937_64 random(round);
      const HangGuard guard;
      accepted += target.run(bytes_of(damaged(seeds[round % seeds.size()], 3, random))) ? 1 : 0;
    }
    // Otherwise the damage never reaches past the first check, or no check ever sees it.
    INFO(std::string(target.name));
    CHECK(accepted > 0);
    CHECK(accepted < rounds_for(target.name));
  }
}

TEST_CASE("the seeds are sound, however they are used") {
  for (const char* extension : {".vortex", ".parquet", ".arrow"}) {
    for (const std::string& seed : fuzz::read_folder("fuzz/seeds", extension)) {
      const File file = open_bytes(FileBytes(Buffer(bytes_of(seed), nullptr), "input"), {});
      for (uint64_t choice = 0; choice < 16; ++choice) CHECK_NOTHROW(fuzz::exercise(file, choice));
    }
  }
}

TEST_CASE("what the fuzzers once found is handled") {
  for (const fuzz::Target& target : fuzz::targets()) {
    for (const std::string& finding : fuzz::read_folder(std::string("fuzz/findings/") + target.name)) {
      INFO(std::string(target.name), ", a finding of ", finding.size(), " bytes");
      const HangGuard guard;
      CHECK_NOTHROW(target.run(bytes_of(finding)));
    }
  }
}

TEST_CASE("a damaged file of ours never gives a wrong value") {
  const Scan table = File::open("fuzz/seeds/table.vortex").scan({.limit = 200});
  const auto content_of = [](const std::string& file) {
    const FileBytes bytes(Buffer(bytes_of(file), nullptr), "input");
    const File opened = open_bytes(bytes, {{"format", "vortex"}});
    return fuzz::dump(opened.scan({.row_range = {{0, 1000}}}), "ndjson");
  };
  const std::string expected = fuzz::dump(table, "ndjson");
  for (const char* compact : {"false", "true"}) {
    const std::string file = fuzz::dump(table, "vortex", {{"compact", compact}});
    REQUIRE(content_of(file) == expected);
    for (uint64_t round = 0; round < (is_thorough() ? 20'000 : 200); ++round) {
      INFO("compact ", std::string(compact), ", round ", round);
      std::mt19937_64 random(round);
      try {
        CHECK(bool(content_of(damaged(file, 1, random)) == expected));
      } catch (const Error& error) {
        CHECK(error.code() != ErrorCode::kIo);
      }
    }
  }
}

}  // namespace
}  // namespace tailrace::testing
