// What docs/writing-tables.md promises of a commit, with every operation of the storage failing in turn.
#include <doctest/doctest.h>

#include <algorithm>
#include <sstream>

#include "api/open.h"
#include "api/write_job.h"
#include "base/file_bytes.h"
#include "publish/stored_table.h"
#include "storage/paths.h"
#include "support/errors.h"
#include "support/memory_file_system.h"

namespace tailrace::testing {
namespace {

using Ids = std::vector<int>;

/// The tens of an id are its partition.
Scan scan_of_ids(const Ids& ids) {
  std::string text = "id,k\n0,0\n";
  for (const int id : ids) text += format("{},{}\n", id, id / 10);
  return open_bytes(FileBytes(Buffer::copy_of(bytes_of(text)), "ids.csv"), {}).scan({.where = Expr::parse("id > 0")});
}

Options lake_options(const std::string& mode) {
  Options options{{"partition_by", "k"}, {"file_rows", "1"}};
  if (!mode.empty()) options.emplace_back("mode", mode);
  return options;
}

bool is_hidden(const std::string& path) { return path.find("/.") != std::string::npos; }

bool has_all(Ids found, Ids wanted) {
  std::ranges::sort(found);
  std::ranges::sort(wanted);
  return std::ranges::includes(found, wanted);
}

enum class Medium { kDisk, kStore };

const Ids kOldIds = {11, 12, 21, 31};

/// A table with kOldIds, and files beside it that are not its data.
struct Lake {
  explicit Lake(Medium medium) : file_system(medium == Medium::kDisk ? storage.disk() : storage.store()) {
    storage.put("lake/README.md", "notes");
    storage.put("lake/k=3/_SUCCESS", "");
    write(kOldIds, "");
    storage.take_operations();
  }

  void write(const Ids& ids, const std::string& mode, const Context& context = {}) const {
    write_scan(scan_of_ids(ids), {.path = "lake", .file_system = file_system}, "ndjson", lake_options(mode), context);
  }

  WriteJob job(const std::string& mode) const {
    WriteJob begun{{.path = "lake", .file_system = file_system}, "ndjson", lake_options(mode)};
    begun.begin(scan_of_ids({}), {});
    return begun;
  }

  /// As a reader would find them, but without the reader under test.
  Ids ids() const {
    Ids found;
    for (const auto& [path, bytes] : storage.files()) {
      if (is_hidden(path) || !path.ends_with(".ndjson")) continue;
      std::istringstream lines(bytes);
      for (std::string line; std::getline(lines, line);) found.push_back(std::stoi(line.substr(line.find(':') + 1)));
    }
    return found;
  }

  bool is_tidy() const {
    const auto files = storage.files();
    return std::ranges::none_of(storage.folders(), is_hidden) &&
           std::ranges::none_of(files, [](const auto& file) { return is_hidden(file.first); }) &&
           files.contains("lake/README.md") && files.contains("lake/k=3/_SUCCESS");
  }

  MemoryStorage storage;
  std::shared_ptr<FileSystem> file_system;
};

struct ModeCase {
  std::string mode;
  Ids written;
  Ids result;
};

const ModeCase kModeCases[] = {
    {"", {41, 42, 51}, {11, 12, 21, 31, 41, 42, 51}},
    {"append", {13, 22, 23, 41}, {11, 12, 13, 21, 22, 23, 31, 41}},
    {"overwrite", {13, 22, 23, 41}, {13, 22, 23, 41}},
    {"overwrite_partitions", {13, 22, 23, 41}, {13, 22, 23, 31, 41}},
};

constexpr size_t kForever = 1'000'000;

size_t operations_of(Medium medium, const ModeCase& c) {
  Lake lake(medium);
  lake.write(c.written, c.mode);
  CHECK(lake.ids() == c.result);
  CHECK(lake.is_tidy());
  return lake.storage.take_operations().size();
}

TEST_CASE("on a disk, a write whose storage fails once changes nothing") {
  for (const ModeCase& c : kModeCases) {
    for (size_t successes = 0, count = operations_of(Medium::kDisk, c); successes < count; ++successes) {
      INFO(c.mode, " after ", successes);
      Lake lake(Medium::kDisk);
      const auto files = lake.storage.files();
      const auto folders = lake.storage.folders();
      lake.storage.fail_after(successes);
      if (error_of([&] { lake.write(c.written, c.mode); })) {
        CHECK(lake.storage.files() == files);
        CHECK(lake.storage.folders() == folders);
      } else {  // Only the tidying failed.
        CHECK(lake.ids() == c.result);
      }
    }
  }
}

TEST_CASE("on a disk, a stop at any moment before the commit's last step changes nothing") {
  const ModeCase& c = kModeCases[3];
  for (size_t before = 0, count = operations_of(Medium::kDisk, c); before < count; ++before) {
    INFO(before);
    Lake lake(Medium::kDisk);
    const auto files = lake.storage.files();
    std::stop_source stop;
    size_t seen = 0;
    bool is_too_late = false;
    lake.storage.before_each([&](const StorageOperation& operation) {
      if (seen <= before && operation.name == "remove" && operation.path.ends_with("journal")) is_too_late = true;
      if (seen++ == before) stop.request_stop();
    });
    const std::optional<ErrorCode> code = error_of([&] { lake.write(c.written, c.mode, {.stop = stop.get_token()}); });
    CHECK(code == (is_too_late ? std::nullopt : std::optional(ErrorCode::kCancelled)));
    CHECK((is_too_late ? lake.ids() == c.result : lake.storage.files() == files));
  }
}

TEST_CASE("in a store, the marker of an emptied partition is no file of the table") {
  Lake lake(Medium::kStore);
  lake.storage.put("lake/k=v1.json", "");
  lake.write({13}, "overwrite_partitions");
  CHECK(lake.ids() == Ids{13, 21, 31});
}

TEST_CASE("on a disk, the next write undoes one that died, however often it dies itself") {
  for (const ModeCase& c : kModeCases) {
    for (size_t successes = 0, count = operations_of(Medium::kDisk, c); successes < count; ++successes) {
      INFO(c.mode, " after ", successes);
      Lake lake(Medium::kDisk);
      lake.storage.fail_after(successes, kForever);
      const bool has_failed = error_of([&] { lake.write(c.written, c.mode); }).has_value();
      for (size_t more = successes % 7; more < 35; more += 7) {
        lake.storage.fail_after(more, kForever);
        error_of([&] { lake.write({}, "append"); });
      }
      lake.storage.before_each(nullptr);
      lake.write({}, "append");
      CHECK(lake.ids() == (has_failed ? kOldIds : c.result));
      CHECK(lake.is_tidy());
    }
  }
}

/// Fails one operation and every repeat of it, since a read that failed ahead of need is made again when it is needed.
void fail_for_good_after(MemoryStorage& storage, size_t successes) {
  storage.before_each([successes, seen = std::make_shared<std::vector<std::string>>()](const StorageOperation& asked) {
    seen->push_back(format("{} of {}", asked.name, asked.path));
    if (seen->size() > successes && seen->back() == (*seen)[successes]) {
      fail(ErrorCode::kIo, "the test failed {}", seen->back());
    }
  });
}

TEST_CASE("in a store, a failure takes the new files back, unless old ones are already going") {
  for (const ModeCase& c : kModeCases) {
    for (size_t successes = 0, count = operations_of(Medium::kStore, c); successes < count; ++successes) {
      INFO(c.mode, " after ", successes);
      Lake lake(Medium::kStore);
      const auto files = lake.storage.files();
      fail_for_good_after(lake.storage, successes);
      const std::string message = message_of([&] { lake.write(c.written, c.mode); });
      CHECK(message.find("the test failed") != std::string::npos);
      if (message.find("the test failed remove") == std::string::npos) {
        CHECK(lake.storage.files() == files);
      } else {
        CHECK(message.starts_with("the new files of lake are in place"));
        CHECK(has_all(lake.ids(), c.result));
      }
    }
  }
}

TEST_CASE("in a store, all the old rows are there until all the new ones are") {
  for (const ModeCase& c : kModeCases) {
    Lake lake(Medium::kStore);
    lake.storage.before_each([&](const StorageOperation& operation) {
      CHECK(has_all(lake.ids(), operation.name == "remove" ? c.result : kOldIds));
    });
    lake.write(c.written, c.mode);
    CHECK(lake.ids() == c.result);
  }
}

TEST_CASE("on a disk, drafts and the journal are synced before an old file is touched") {
  Lake lake(Medium::kDisk);
  lake.write({13, 22}, "overwrite");
  std::vector<std::string> synced;
  for (const StorageOperation& operation : lake.storage.take_operations()) {
    if ((operation.name == "rename" || operation.name == "remove") && !is_hidden(operation.path)) break;
    if (operation.name == "sync") synced.emplace_back(last_name(operation.path));
  }
  CHECK(synced == std::vector<std::string>{"0", "1", "journal.draft", ".tailrace_undo", "lake"});
}

TEST_CASE("on a disk, a partition that is replaced always has a file") {
  Lake lake(Medium::kDisk);
  lake.storage.before_each(
      [&](const StorageOperation&) { CHECK(lake.storage.files().contains("lake/k=1/part-0.ndjson")); });
  lake.write({13}, "overwrite_partitions");
}

/// Runs `rival` once, just before the first operation of that name.
void interject(Lake& lake, const std::string& name, const std::function<void()>& rival) {
  lake.storage.before_each([name, rival, is_due = std::make_shared<bool>(true)](const StorageOperation& operation) {
    if (operation.name == name && std::exchange(*is_due, false)) rival();
  });
}

TEST_CASE("rival appends keep each other's rows") {
  for (const Medium medium : {Medium::kDisk, Medium::kStore}) {
    Lake lake(medium);
    interject(lake, medium == Medium::kDisk ? "append" : "create", [&] { lake.write({14, 41}, "append"); });
    lake.write({13, 42}, "append");
    Ids ids = lake.ids();
    std::ranges::sort(ids);
    CHECK(ids == Ids{11, 12, 13, 14, 21, 31, 41, 42});
    CHECK(lake.is_tidy());
  }
}

TEST_CASE("on a disk, a partition that a rival has filled meanwhile needs a mode") {
  Lake lake(Medium::kDisk);
  interject(lake, "append", [&] { lake.write({41}, ""); });
  CHECK(message_of([&] { lake.write({42, 51}, ""); }).starts_with("lake/k=4 already has files"));
  CHECK(lake.ids() == Ids{11, 12, 21, 31, 41});
}

TEST_CASE("a job commits one attempt at each task, in the tasks' order") {
  for (const Medium medium : {Medium::kDisk, Medium::kStore}) {
    for (const ModeCase& c : kModeCases) {
      INFO(c.mode);
      Lake lake(medium);
      const WriteJob job = lake.job(c.mode);
      const Scan first = scan_of_ids({c.written.begin(), c.written.begin() + 2});
      const Scan second = scan_of_ids({c.written.begin() + 2, c.written.end()});
      const std::vector<StagedFile> later = job.stage(second, 1, {});
      job.stage(first, 0, {});
      std::vector<StagedFile> files = job.stage(first, 0, {});
      files.insert(files.end(), later.begin(), later.end());
      if (medium == Medium::kDisk) CHECK(lake.ids() == kOldIds);

      CHECK(job.commit(scan_of_ids({}), files, {}).rows == c.written.size());
      CHECK(message_of([&] { job.stage(first, 0, {}); }).ends_with("has ended"));
      job.abort();
      CHECK(lake.ids() == c.result);
      CHECK(lake.is_tidy());
    }
  }
}

TEST_CASE("a job that is aborted after any failure loses no rows") {
  for (const Medium medium : {Medium::kDisk, Medium::kStore}) {
    const ModeCase& c = kModeCases[3];
    for (size_t successes = 0;; ++successes) {
      INFO(successes);
      Lake lake(medium);
      const WriteJob job = lake.job(c.mode);
      lake.storage.take_operations();
      lake.storage.fail_after(successes);
      const std::string message =
          message_of([&] { job.commit(scan_of_ids({}), job.stage(scan_of_ids(c.written), 0, {}), {}); });
      if (lake.storage.take_operations().size() <= successes) break;
      lake.storage.before_each(nullptr);
      job.abort();
      if (message.starts_with("the new files of lake are in place")) {
        CHECK(has_all(lake.ids(), c.result));
      } else {
        CHECK(lake.ids() == (message.find("the test failed") == std::string::npos ? c.result : kOldIds));
      }
    }
  }
}

TEST_CASE("a journal cannot name a file outside its table") {
  Lake lake(Medium::kDisk);
  lake.storage.put("lake/.tailrace_undo/journal", std::string("A../mine") + '\0');
  CHECK(error_of([&] { lake.write({41}, ""); }) == ErrorCode::kCorrupt);
}

TEST_CASE("a new file's name sorts after the last") {
  const std::pair<const char*, const char*> cases[] = {
      {"", "part-0"},
      {"part-0.vortex", "part-00001"},
      {"part-0.0123456789abcdef.csv", "part-00001"},
      {"part-00009.vortex", "part-00010"},
      {"part-99999.vortex", "part-99999_00001"},
      {"part-99999_00001.vortex", "part-99999_00002"},
      {"data_7.parquet", "part-00001"},
      {"part-9.parquet", "part-9_00001"},
      {"zebra", "zebra_00001"},
  };
  for (const auto& [last, stem] : cases) {
    CHECK(stem_after(last) == stem);
    CHECK(stem_after(last) + ".arrow" > last);
  }
}

}  // namespace
}  // namespace tailrace::testing
