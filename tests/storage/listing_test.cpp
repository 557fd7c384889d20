#include "storage/listing.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "support/errors.h"
#include "support/memory_file_system.h"

namespace tailrace::testing {
namespace {

using Paths = std::vector<std::string>;

void put_all(MemoryStorage& storage, const Paths& paths) {
  for (const std::string& path : paths) storage.put(path, "x");
}

/// The paths with spaces between them, or the message.
std::string found_in(const FileSystem& file_system, const Paths& locations) {
  std::string text;
  const std::string message = message_of([&] {
    for (const FoundFile& file : find_files(file_system, locations).files) text += " " + file.info.path;
  });
  return text.empty() ? message : text.substr(1);
}

/// What a disk and a store agree on.
std::string found(const MemoryStorage& storage, const Paths& locations) {
  const std::string on_disk = found_in(*storage.disk(), locations);
  CHECK(found_in(*storage.store(), locations) == on_disk);
  return on_disk;
}

std::string requests_for(MemoryStorage& storage, const std::string& location) {
  storage.take_operations();
  find_files(*storage.store(), Paths{location});
  Paths requests;
  for (const StorageOperation& operation : storage.take_operations()) {
    if (operation.path != location || operation.name != "info")
      requests.push_back(operation.name + ":" + operation.path);
  }
  std::ranges::sort(requests);
  std::string text;
  for (const std::string& request : requests) text += (text.empty() ? "" : " ") + request;
  return text;
}

TEST_CASE("folders, patterns and lists give the same files on a disk and in a store") {
  MemoryStorage storage;
  put_all(storage,
          {"t/a.csv", "t/b.csv", "t/k=1/c.csv", "t/k=1/d.json", "t/k=2/deep/e.csv", "t/_k=3/f.csv", "t/.crc",
           "t/_SUCCESS", "t/_notes.csv", "t/k=1/_tmp/x.csv", "t/k=2_$folder$", "odd [1]/g.csv", "odd 1/h.csv"});
  const std::string everything = "t/_k=3/f.csv t/a.csv t/b.csv t/k=1/c.csv t/k=1/d.json t/k=2/deep/e.csv";
  const std::pair<Paths, std::string> cases[] = {
      {{"t"}, everything},
      {{"t/"}, everything},
      {{"t/*"}, everything},
      {{"t/**"}, everything},
      {{"t/**/**/*"}, everything},
      {{"t/?.csv"}, "t/a.csv t/b.csv"},
      {{"t/[b-z].csv"}, "t/b.csv"},
      {{"t/*/*.csv"}, "t/_k=3/f.csv t/k=1/c.csv"},
      {{"t/k=*/**/*.csv"}, "t/k=1/c.csv t/k=2/deep/e.csv"},
      {{"t/*/_tmp/x.csv"}, "t/k=1/_tmp/x.csv"},
      {{"odd [1]"}, "odd [1]/g.csv"},
      {{"odd [1]/*.csv"}, "odd [1]/g.csv"},
      {{"odd [0-9]"}, "odd 1/h.csv"},
      {{"t/_notes.csv"}, "t/_notes.csv"},
      {{"t/k=2", "t/_SUCCESS", "t/_notes.csv"}, "t/_notes.csv t/k=2/deep/e.csv"},
      {{"t/*.vortex"}, "no file matches t/*.vortex"},
      {{"t/a.csv", "t/z.csv"}, "cannot open t/z.csv: No such file or directory"},
  };
  for (const auto& c : cases) {
    INFO(c.first.front());
    CHECK(found(storage, c.first) == c.second);
  }
}

TEST_CASE("keys count below a folder that is named alone, and otherwise in the whole path") {
  MemoryStorage storage;
  put_all(storage, {"y=1/m=1/a", "y=2/m=1/a"});
  CHECK(find_files(*storage.store(), Paths{"y=1/"}).files[0].partitions_from == 3);
  CHECK(find_files(*storage.store(), Paths{"y=1", "y=2"}).files[0].partitions_from == 0);
  CHECK(find_files(*storage.store(), Paths{"y=*"}).files[0].partitions_from == 0);
}

TEST_CASE("a store is asked for no more than a location needs") {
  MemoryStorage storage;
  put_all(storage, {"t/d=1/h=1/a.csv", "t/d=2/h=1/a.csv", "t/d=30/h=1/a.csv", "t/b.csv"});
  CHECK(requests_for(storage, "t") == "list_recursively:t");
  CHECK(requests_for(storage, "t/b.csv") == "");
  CHECK(requests_for(storage, "t/*.csv") == "list:t list_recursively:t/*.csv");
  CHECK(requests_for(storage, "t/d=?") ==
        "list:t list_recursively:t/d=1 list_recursively:t/d=2 list_recursively:t/d=?");
  CHECK(requests_for(storage, "t/*/*/a.csv") == "list_recursively:t list_recursively:t/*/*/a.csv");
}

TEST_CASE("a store's empty marker of a folder is no file") {
  MemoryStorage storage;
  storage.put("t/k=1/a", "x");
  storage.put("t/k=1", "");
  storage.put("t/k=2/", "");
  CHECK(found_in(*storage.store(), {"t"}) == "t/k=1/a");
}

TEST_CASE("a folder that cannot be listed is an error") {
  MemoryStorage storage;
  put_all(storage, {"t/k=1/a", "t/k=2/a", "t/k=3/a"});
  storage.before_each([](const StorageOperation& operation) {
    if (operation.path == "t/k=2") throw Error(ErrorCode::kIo, "denied");
  });
  CHECK(found(storage, {"t/k=*/a"}) == "denied");
  CHECK(found_in(*storage.disk(), {"t"}) == "denied");
}

TEST_CASE("the folders of table formats are refused by name, and their files may still be named") {
  const std::pair<std::string, std::string> formats[] = {{"t/_delta_log/0.json", "Delta Lake"},
                                                         {"t/.hoodie/hoodie.properties", "Hudi"},
                                                         {"t/metadata/v1.metadata.json", "Iceberg"}};
  for (const auto& table_format : formats) {
    MemoryStorage storage;
    put_all(storage, {table_format.first, "t/k=1/j=1/a.parquet"});
    for (const std::string location : {"t", "t/**/*.parquet", "t/k=1/j=1", "t/k=1/*/*.parquet", "*"}) {
      INFO(location);
      CHECK(found(storage, {location}).find(table_format.second) != std::string::npos);
    }
    CHECK(error_of([&] { list_table(*storage.disk(), "t"); }) == ErrorCode::kUnsupported);
    CHECK(found(storage, {"t/k=1/j=1/a.parquet"}) == "t/k=1/j=1/a.parquet");
  }
}

TEST_CASE("would_find() agrees with find_files() on random trees") {
  std::mt19937 random(1);
  const auto path_of = [&](const Paths& folders, const Paths& files) {
    std::string path = "t/";
    for (size_t depth = random() % 3; depth > 0; --depth) path += folders[random() % folders.size()] + "/";
    return path + files[random() % files.size()];
  };
  MemoryStorage storage;
  for (int i = 0; i < 60; ++i) storage.put(path_of({"a", "b", "_c", "_k=1"}, {"x.csv", "y.json", "_z.csv"}), "x");
  for (int i = 0; i < 100; ++i) {
    const std::string pattern = path_of({"a", "*", "**", "[ab]", "_c"}, {"*", "*.csv", "**", "?.json", "a"});
    std::string expected;
    for (const auto& file : storage.files()) {
      if (would_find(pattern, file.first)) expected += " " + file.first;
    }
    INFO(pattern);
    if (!expected.empty()) CHECK(found(storage, {pattern}) == expected.substr(1));
    if (expected.empty()) CHECK(error_of([&] { find_files(*storage.store(), Paths{pattern}); }) == ErrorCode::kIo);
  }
}

}  // namespace
}  // namespace tailrace::testing
