#include <doctest/doctest.h>

#include <atomic>
#include <cstddef>
#include <map>
#include <mutex>
#include <thread>

#include "api/trips.h"
#include "tailrace/c.h"

namespace tailrace::testing {
namespace {

/// A store with no folders, whose reads end on threads of their own.
struct Bucket {
  struct Object {
    Bucket* bucket;
    std::string path;
    std::string bytes;
  };

  static Bucket& of(void* user) { return *static_cast<Bucket*>(user); }
  static Object& object(void* user) { return *static_cast<Object*>(user); }
  static void drop_object(void* user) { delete &object(user); }

  static int find(void* user, const char* path, tailrace_reply* reply, bool is_prefix) {
    const std::lock_guard lock(of(user).mutex);
    for (const auto& [name, bytes] : of(user).objects) {
      const tailrace_file_info info{sizeof info, name.c_str(), bytes.size(), "v1"};
      if (is_prefix ? name.starts_with(path + std::string("/")) : name == path) tailrace_reply_info(reply, &info);
    }
    return 0;
  }

  static int read(void* user, const tailrace_range* ranges, size_t count) {
    for (const tailrace_range& range : std::span(ranges, count)) {
      object(user).bytes.copy(static_cast<char*>(range.destination), range.length, range.offset);
    }
    return object(user).bucket->read_failure;
  }

  static int start_read(void* user, const tailrace_range* ranges, size_t count, void (*done)(void*, int),
                        void* request) {
    Bucket& bucket = *object(user).bucket;
    const std::lock_guard lock(bucket.mutex);
    bucket.reads.emplace_back(
        [=, copies = std::vector(ranges, ranges + count)] { done(request, read(user, copies.data(), count)); });
    return 0;
  }

  static int open(void* user, const tailrace_file_info* file, tailrace_reply* reply) {
    const std::lock_guard lock(of(user).mutex);
    const tailrace_source source{.struct_size = sizeof source,
                                 .user = new Object{&of(user), file->path, of(user).objects.at(file->path)},
                                 .release = drop_object,
                                 .size = file->size,
                                 .read = read,
                                 .start_read = start_read};
    tailrace_reply_source(reply, &source);
    return 0;
  }

  static int create(void* user, const char* path, tailrace_reply* reply) {
    const auto write = [](void* draft, const void* bytes, size_t size) {
      object(draft).bytes.append(static_cast<const char*>(bytes), size);
      return 0;
    };
    const auto commit = [](void* draft) {
      const std::lock_guard lock(object(draft).bucket->mutex);
      object(draft).bucket->objects[object(draft).path] = object(draft).bytes;
      return 0;
    };
    const tailrace_sink sink{sizeof sink, new Object{&of(user), path}, drop_object, write, commit};
    tailrace_reply_sink(reply, &sink);
    return 0;
  }

  tailrace_file_system_callbacks callbacks() {
    const auto info = [](void* user, const char* path, tailrace_reply* reply) {
      return find(user, path, reply, false);
    };
    const auto list = [](void* user, const char* path, tailrace_reply* reply) { return find(user, path, reply, true); };
    return {.struct_size = sizeof(tailrace_file_system_callbacks),
            .user = this,
            .info = info,
            .list = list,
            .open = open,
            .create = create};
  }

  std::mutex mutex;
  std::map<std::string, std::string> objects;
  /// Both kinds of read fail, since a range whose early request has failed may be asked for again.
  std::atomic<int> read_failure = 0;
  std::vector<std::jthread> reads;
};

/// 0 for success, and -1 for a failure that is not the host's.
int host_code_of(tailrace_error* error) {
  if (error == nullptr) return 0;
  const int code = tailrace_error_host_code(error);
  tailrace_error_free(error);
  return code != 0 ? code : -1;
}

int count_in_oslo(const tailrace_open_options& where, uint64_t& count) {
  tailrace_file* file = nullptr;
  tailrace_expr* filter = nullptr;
  tailrace_scan* scan = nullptr;
  tailrace_error* error = tailrace_file_open_with(&where, nullptr, &file);
  if (!error) error = tailrace_expr_parse("city = 'Oslo'", nullptr, &filter);
  const tailrace_scan_options options{.struct_size = sizeof options, .where = filter};
  if (!error) error = tailrace_file_scan(file, &options, nullptr, &scan);
  if (!error) error = tailrace_scan_count(scan, &count);
  tailrace_scan_free(scan);
  tailrace_expr_free(filter);
  tailrace_file_free(file);
  return host_code_of(error);
}

TEST_CASE("C: a table is written to the host's file system, and read from it without blocking") {
  Bucket bucket;
  const tailrace_file_system_callbacks callbacks = bucket.callbacks();
  tailrace_file_system* files = nullptr;
  REQUIRE(host_code_of(tailrace_file_system_new(&callbacks, &files)) == 0);

  const CHandle<ArrowSchema> schema = trips_schema();
  for (const std::string path : {"t/a.vortex", "t/b.vortex", "t/aborted.vortex"}) {
    tailrace_writer* writer = nullptr;
    REQUIRE(host_code_of(tailrace_writer_open_in(files, path.c_str(), &*schema, nullptr, nullptr, nullptr, &writer)) ==
            0);
    CHECK(host_code_of(tailrace_writer_append(writer, trips_batch(0, 30'000).get())) == 0);
    if (path != "t/aborted.vortex") CHECK(host_code_of(tailrace_writer_finish(writer, nullptr)) == 0);
    tailrace_writer_free(writer);
  }
  CHECK(bucket.objects.size() == 2);

  const char* const paths[] = {"t/*.vortex", nullptr};
  const tailrace_open_options where{.struct_size = sizeof where, .paths = paths, .file_system = files};
  uint64_t count = 0;
  CHECK(count_in_oslo(where, count) == 0);
  CHECK(count == 20'000);
  bucket.read_failure = 503;
  CHECK(count_in_oslo(where, count) == 503);
  tailrace_file_system_free(files);
}

TEST_CASE("C: a source of the first release has no start_read, whatever follows it in memory") {
  Bucket bucket;
  Bucket::Object object{&bucket, "", written_trips("vortex", 300)};
  const tailrace_source source{.struct_size = offsetof(tailrace_source, start_read),
                               .user = &object,
                               .size = object.bytes.size(),
                               .read = Bucket::read,
                               .max_gap = 1,
                               .start_read = Bucket::start_read};
  uint64_t count = 0;
  CHECK(count_in_oslo({.struct_size = sizeof(tailrace_open_options), .source = &source}, count) == 0);
  CHECK(count == 100);
  CHECK(bucket.reads.empty());
}

}  // namespace
}  // namespace tailrace::testing
