// A C host's callbacks as a FileSystem.
#include "api/c/callbacks.h"

struct tailrace_reply {
  std::vector<tailrace::FileInfo> found;
  std::shared_ptr<const tailrace::Source> source;
  std::optional<tailrace::c::Callbacks<tailrace_sink>> sink;
  std::exception_ptr failure;
};

namespace tailrace::c {
namespace {

using HostFiles = Callbacks<tailrace_file_system_callbacks>;

/// Keeps what goes wrong for the call that asked, since no exception may pass through the host.
template <class Body>
void add_to_reply(tailrace_reply* reply, const Body& body) noexcept {
  try {
    body();
  } catch (...) {
    reply->failure = std::current_exception();
  }
}

class HostNewFile final : public NewFile {
 public:
  HostNewFile(HostFiles files, Callbacks<tailrace_sink> sink) : files_(std::move(files)), sink_(std::move(sink)) {
    required(sink_->write, "write");
    required(sink_->commit, "commit");
  }

  void write(ByteSpan bytes) override { check_host("write", sink_->write(sink_->user, bytes.data(), bytes.size())); }
  void commit() override { check_host("commit", sink_->commit(sink_->user)); }

 private:
  HostFiles files_;  // First, so that it is released last.
  Callbacks<tailrace_sink> sink_;
};

class HostFileSystem final : public FileSystem {
 public:
  explicit HostFileSystem(HostFiles host) : host_(std::move(host)) {
    required(host_->info, "info");
    required(host_->list, "list");
    required(host_->open, "open");
  }

  std::optional<FileInfo> info(const std::string& path) const override {
    const std::vector<FileInfo> found = ask("info", host_->info, path.c_str()).found;
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    return ask("list", host_->list, folder.c_str()).found;
  }

  std::optional<std::vector<FileInfo>> list_recursively(const std::string& folder) const override {
    if (host_->list_recursively == nullptr) return std::nullopt;
    return ask("list_recursively", host_->list_recursively, folder.c_str()).found;
  }

  std::shared_ptr<const Source> open(const FileInfo& file) const override {
    const char* version = file.version.empty() ? nullptr : file.version.c_str();
    const tailrace_file_info info{sizeof info, file.path.c_str(), file.size, version, 0};
    struct Opened {
      HostFiles files;  // First, so that it is released last.
      std::shared_ptr<const Source> source;
    };
    const auto opened = std::make_shared<Opened>(Opened{host_, ask("open", host_->open, &info).source});
    if (!opened->source) fail(ErrorCode::kInvalidArgument, "the host's open gave no source for {}", file.path);
    return {opened, opened->source.get()};
  }

  std::unique_ptr<NewFile> create(const std::string& path) override {
    if (host_->create == nullptr) return FileSystem::create(path);
    tailrace_reply reply = ask("create", host_->create, path.c_str());
    if (!reply.sink) fail(ErrorCode::kInvalidArgument, "the host's create gave no sink for {}", path);
    return std::make_unique<HostNewFile>(host_, *std::move(reply.sink));
  }

  void remove(const std::string& path) override {
    if (host_->remove == nullptr) return FileSystem::remove(path);
    check_host("remove", host_->remove(host_->user, path.c_str()));
  }

  void make_folders(const std::string& folder) override {
    if (host_->make_folders != nullptr) check_host("make_folders", host_->make_folders(host_->user, folder.c_str()));
  }

 private:
  template <class Subject>
  tailrace_reply ask(const char* name, int (*callback)(void*, const Subject*, tailrace_reply*),
                     const Subject* subject) const {
    tailrace_reply reply;
    check_host(name, callback(host_->user, subject, &reply));
    if (reply.failure) std::rethrow_exception(reply.failure);
    return reply;
  }

  HostFiles host_;
};

}  // namespace
}  // namespace tailrace::c

using namespace tailrace::c;

void tailrace_reply_info(tailrace_reply* reply, const tailrace_file_info* info) {
  add_to_reply(reply, [&] {
    const tailrace_file_info given = read_sized(required(info, "info"));
    reply->found.push_back({.path = required(given.path, "path"),
                            .size = given.size,
                            .version = given.version != nullptr ? given.version : "",
                            .is_folder = given.is_folder != 0});
  });
}

void tailrace_reply_source(tailrace_reply* reply, const tailrace_source* source) {
  add_to_reply(reply, [&] { reply->source = host_source(source); });
}

void tailrace_reply_sink(tailrace_reply* reply, const tailrace_sink* sink) {
  add_to_reply(reply, [&] { reply->sink.emplace(required(sink, "sink")); });
}

tailrace_error* tailrace_file_system_new(const tailrace_file_system_callbacks* callbacks, tailrace_file_system** out) {
  return guarded([&] { give(out, std::make_shared<HostFileSystem>(HostFiles(required(callbacks, "callbacks")))); });
}

void tailrace_file_system_free(tailrace_file_system* file_system) { delete file_system; }
