#include <doctest/doctest.h>

#include "base/lru_cache.h"
#include "dataset/partition_keys.h"
#include "dataset/partition_path.h"

namespace tailrace {
namespace {

TEST_CASE("a key gets a type only where its texts lose nothing") {
  const struct {
    std::vector<std::string> texts;
    const char* type;
  } cases[] = {
      {{"3", "-12", "NULL"}, "int64"},
      {{"3", "012"}, "string"},
      {{"NULL"}, "string"},
      {{"Oslo", "NULL"}, "string"},
      {{"true", "false"}, "bool"},
      {{"2026-03-14", "NULL"}, "date32[day]"},
      {{"2026-3-14"}, "string"},
      {{"2.5", "10", "10.0", "-0.125", "1.0E-5", "1e-05", "1e+20", "NaN"}, "double"},
      {{"1", "inf"}, "double"},
      {{"nan"}, "string"},
      {{"1.1", "1.10"}, "string"},
      {{"12e4"}, "string"},
      {{"1e5"}, "string"},
      {{"+1.5"}, "string"},
      {{"0.12345678901234567890"}, "string"},
      {{"0.5", "9007199254740993"}, "string"},
      {{"100000000000000000000"}, "string"},
      {{"2031-05-01 00:00:00", "2031-05-01T10:00:00.250"}, "timestamp[us]"},
      {{"2031-05-01 00:00:00+00", "2031-05-01T00:00:00Z"}, "timestamp[us, tz=UTC]"},
      {{"2031-05-01 00:00:00.000000001"}, "timestamp[ns]"},
      {{"2031-05-01 00:00:00", "2031-05-01T00:00:00Z"}, "string"},
      {{"2031-05-01 00:00:00", "2031-05-01"}, "string"},
  };
  for (const auto& c : cases) {
    INFO(c.texts.back());
    CHECK(infer_key_type(c.texts)->to_string() == c.type);
  }
}

TEST_CASE("spellings of one value are one partition") {
  const Field keys[] = {{"x", number_type(NumberType::kF64, true)},
                        {"at", temporal_type(Kind::kTimestamp, TimeUnit::kMicro, true)}};
  const struct {
    const char* path;
    const char* partition;
  } cases[] = {
      {"x=10/a", "x=10.0/"},
      {"x=1.0E1/a", "x=10.0/"},
      {"x=NULL/a", "x=__HIVE_DEFAULT_PARTITION__/"},
      {"x=ten/a", "x=ten/"},
      {"at=2031-05-01 00%3A00%3A00/a", "at=2031-05-01T00%3A00%3A00/"},
      {"town=Z%C3%BCrich/other/a", "town=Zürich/"},
      {"town=NULL/a", "town=NULL/"},
  };
  for (const auto& c : cases) CHECK(canonical_partition(c.path, keys) == c.partition);
}

TEST_CASE("a folder's name has only characters that print") {
  CHECK(partition_folder({"k", "\xC2\x9B\xE2\x80\xAE\xC3\xA9"}) == "k=%C2%9B%E2%80%AE\xC3\xA9");
}

TEST_CASE("a cache drops what was used longest ago") {
  LruCache<int> cache(10);
  for (const int key : {0, 1, 2}) cache.insert(key, std::make_shared<int>(key), 3);
  CHECK(*cache.find(0) == 0);
  cache.insert_if_room(3, std::make_shared<int>(3), 3);
  CHECK(cache.find(3) == nullptr);
  cache.insert(4, std::make_shared<int>(4), 3);
  CHECK(cache.find(1) == nullptr);
  CHECK(*cache.find(2) == 2);
  cache.insert(5, std::make_shared<int>(5), 100);
  CHECK(cache.find(2) == nullptr);
  CHECK(*cache.find(5) == 5);
}

}  // namespace
}  // namespace tailrace
