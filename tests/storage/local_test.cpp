#include "storage/local.h"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>
#include <tuple>

#include "storage/listing.h"
#include "storage/pipes.h"
#include "storage/temporary_file.h"
#include "support/errors.h"

namespace tailrace::testing {
namespace {

namespace fs = std::filesystem;

/// A new folder, and a disk whose relative paths start there.
struct Scratch {
  Scratch() {
    std::string name = fs::temp_directory_path() / "tailrace-test-XXXXXX";
    root = fs::canonical(mkdtemp(name.data()));
    disk = local_disk(root);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(root); }

  std::unique_ptr<NewFile> draft(const std::string& path, std::string_view text) const {
    std::unique_ptr<NewFile> file = disk->create(path);
    file->write(bytes_of(text));
    return file;
  }

  void put(const std::string& path, std::string_view text) const { draft(path, text)->commit(); }
  std::string get(const std::string& path) const { return all_of(open_local_file(root / path)); }
  static std::string all_of(const FileBytes& file) { return std::string(text_of(file.read(0, file.size()).span())); }

  fs::path root;
  std::shared_ptr<Disk> disk;
};

template <class Body>
void in_child(const Body& body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  REQUIRE(status == 0);
}

TEST_CASE_FIXTURE(Scratch, "a file appears at its commit, and an aborted one leaves the old") {
  put("a", "old");
  std::unique_ptr<NewFile> file = draft("a", "new");
  CHECK(get("a") == "old");
  file.reset();
  CHECK(disk->children("") == std::vector<std::string>{"a"});
  put("a", "newer");
  CHECK(get("a") == "newer");
}

TEST_CASE_FIXTURE(Scratch, "a replaced file keeps its mode, and a link stays a link") {
  fs::create_symlink("second", root / "first");
  fs::create_symlink("file", root / "second");
  put("first", "dangling");
  fs::permissions(root / "file", fs::perms(0640));
  put("first", "again");
  CHECK(fs::is_symlink(root / "first"));
  CHECK(fs::is_symlink(root / "second"));
  CHECK(get("file") == "again");
  CHECK(fs::status(root / "file").permissions() == fs::perms(0640));

  fs::create_symlink("circle", root / "circle");
  CHECK(error_of([&] { put("circle", ""); }) == ErrorCode::kIo);
}

TEST_CASE_FIXTURE(Scratch, "a dead writer's draft is cleared, and a living one's is not") {
  const std::unique_ptr<NewFile> living = draft("a", "living");
  in_child([&] { std::ignore = draft("b", "dead").release(); });
  CHECK(disk->children("").size() == 2);
  put("c", "");
  living->commit();
  CHECK(disk->children("").size() == 2);
  CHECK(get("a") == "living");
}

TEST_CASE_FIXTURE(Scratch, "a forked child leaves its parent's draft and lock alone") {
  std::unique_ptr<NewFile> file = draft("a", "parent");
  FolderLock lock = disk->try_lock("");
  in_child([&] {
    file.reset();
    lock.reset();
  });
  file->commit();
  CHECK(get("a") == "parent");
  CHECK(disk->try_lock("") == nullptr);
  lock.reset();
  CHECK(disk->try_lock("") != nullptr);
}

TEST_CASE_FIXTURE(Scratch, "an open file gives its old bytes or says that it has changed") {
  put("a", "one");
  const OpenedFile replaced = disk->open_if_file("a").value();
  put("a", "two");
  CHECK(all_of(file_bytes(replaced)) == "one");
  CHECK(message_of([&] { disk->open(replaced.info); }) == "a has changed or gone since it was opened");

  fs::last_write_time(root / "a", fs::last_write_time(root / "a") - std::chrono::hours(1));
  const OpenedFile rewritten = disk->open_if_file("a").value();
  fs::permissions(root / "a", fs::perms(0600));
  CHECK(all_of(file_bytes(rewritten)) == "two");
  std::ofstream(root / "a") << "six";
  CHECK(message_of([&] { all_of(file_bytes(rewritten)); }) == "a has changed or gone since it was opened");
}

TEST_CASE_FIXTURE(Scratch, "links to folders are followed, except back up the tree") {
  disk->make_folders("t/k=1");
  disk->make_folders("elsewhere");
  put("elsewhere/b", "");
  put("t/k=1/a", "");
  fs::create_symlink("..", root / "t/k=1/up");
  fs::create_symlink("../elsewhere", root / "t/k=2");
  const std::vector<FileInfo> files = list_table(*disk, "t");
  REQUIRE(files.size() == 2);
  CHECK(files[1].path == "t/k=2/b");

  fs::create_symlink("t/k=2/missing", root / "dangling");
  CHECK(disk->resolve("dangling/x/") == (root / "elsewhere/missing/x").string());
  CHECK(disk->resolve("") == root.string());
}

TEST_CASE_FIXTURE(Scratch, "a descriptor's path is written through, and not replaced") {
  put("log", "first ");
  const Descriptor log(open((root / "log").c_str(), O_WRONLY | O_APPEND));
  put("/dev/fd/" + std::to_string(log.get()), "second");
  CHECK(get("log") == "first second");
}

TEST_CASE("pipes that do not block are waited for, until a stop") {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const Descriptor source(ends[0]);
  Descriptor sink(ends[1]);
  fcntl(sink.get(), F_SETFL, O_NONBLOCK);
  const std::string path = "/dev/fd/" + std::to_string(source.get());

  std::stop_source stop;
  stop.request_stop();
  std::byte byte{};
  CHECK(error_of([&] { open_if_pipe(*local_disk(), path, stop.get_token())({&byte, 1}); }) == ErrorCode::kCancelled);

  const ReadSome read = open_if_pipe(*local_disk(), path, {});
  const std::string sent(1 << 20, 'x');
  const std::jthread writer([&] {
    descriptor_sink(sink.get(), "the pipe")->write(bytes_of(sent));
    sink = Descriptor();
  });
  CHECK(Scratch::all_of(copy_to_temporary_file(read, "the pipe", {})) == sent);
}

TEST_CASE_FIXTURE(Scratch, "a temporary file has no name") {
  TemporaryFile file(root);
  CHECK(file.append(bytes_of("abc")) == 0);
  CHECK(file.append(bytes_of("de")) == 3);
  CHECK(fs::is_empty(root));
  CHECK(all_of(std::move(file).finish("it")) == "abcde");
}

}  // namespace
}  // namespace tailrace::testing
