#include "api/threaded_file_system.h"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <tuple>

#include "base/resources.h"
#include "base/waiting.h"
#include "storage/request_threads.h"

namespace tailrace {
namespace {

/// The end of work on another thread, which may outlive whoever waits for it.
class Completion {
 public:
  void finish(std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    is_finished_ = true;
    failure_ = std::move(failure);
    finished_.notify_all();
  }

  void wait(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    wait_unless_stopped(finished_, lock, stop, [&] { return is_finished_; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable finished_;
  bool is_finished_ = false;
  std::exception_ptr failure_;
};

template <class Action>
std::exception_ptr failure_of(const Action& action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

/// If `stop` can be requested, `request` must own all that it uses.
void run_as_request(std::function<void()> request, const std::stop_token& stop = {}) {
  const auto completion = std::make_shared<Completion>();
  start_request([completion, request = std::move(request)] { completion->finish(failure_of(request)); });
  completion->wait(stop);
}

/// Waits for the answer, unless the current query is stopped first.
template <class Question>
auto ask_as_request(Question question) {
  const auto answer = std::make_shared<decltype(question())>();
  run_as_request([answer, question = std::move(question)] { *answer = question(); }, Resources::current()->stop());
  return std::move(*answer);
}

/// Calls `done` when the last of several requests has ended, with the first failure.
class Countdown {
 public:
  Countdown(size_t requests, Source::Done done) : left_(requests), done_(std::move(done)) {}

  void finish_one(const std::exception_ptr& failure) {
    std::unique_lock lock(mutex_);
    if (!failure_) failure_ = failure;
    if (--left_ != 0) return;
    lock.unlock();
    done_(failure_);
  }

 private:
  std::mutex mutex_;
  size_t left_;
  std::exception_ptr failure_;
  Source::Done done_;
};

class ThreadedSource final : public Source {
 public:
  explicit ThreadedSource(std::shared_ptr<const Source> blocking) : blocking_(std::move(blocking)) {}

  uint64_t size() const override { return blocking_->size(); }
  Coalescing coalescing() const override { return blocking_->coalescing(); }

  void start_read(std::span<const Range> ranges, Done done) const override {
    if (ranges.empty()) return done(nullptr);
    const auto countdown = std::make_shared<Countdown>(ranges.size(), std::move(done));
    for (const Range& range : ranges) {
      const auto request = [source = blocking_, range, countdown] {
        countdown->finish_one(failure_of([&] { source->read({&range, 1}); }));
      };
      if (const std::exception_ptr refusal = failure_of([&] { start_request(request); }))
        countdown->finish_one(refusal);
    }
  }

  /// The requests fill a buffer of their own, since a stop leaves them running when the destinations are gone.
  void read(std::span<const Range> ranges) const override {
    size_t total = 0;
    for (const Range& range : ranges) total += range.destination.size();
    const std::shared_ptr<std::byte[]> buffer(new std::byte[total]);

    const uint64_t most_bytes = std::max<uint64_t>(coalescing().max_bytes, 1);
    std::vector<Range> pieces;
    std::byte* next = buffer.get();
    for (const Range& range : ranges) {
      for (uint64_t at = 0; at < range.destination.size(); at += most_bytes) {
        pieces.push_back({range.offset + at, {next, std::min<uint64_t>(most_bytes, range.destination.size() - at)}});
        next += pieces.back().destination.size();
      }
    }
    const auto completion = std::make_shared<Completion>();
    start_read(pieces, [completion, buffer](std::exception_ptr failure) { completion->finish(std::move(failure)); });
    completion->wait(Resources::current()->stop());

    next = buffer.get();
    for (const Range& range : ranges) {
      std::copy_n(next, range.destination.size(), range.destination.data());
      next += range.destination.size();
    }
  }

 private:
  std::shared_ptr<const Source> blocking_;
};

class ThreadedNewFile final : public NewFile {
 public:
  explicit ThreadedNewFile(std::unique_ptr<NewFile> blocking) : blocking_(std::move(blocking)) {}
  ThreadedNewFile(const ThreadedNewFile&) = delete;
  ThreadedNewFile& operator=(const ThreadedNewFile&) = delete;

  /// An abort must not run on the main thread of an interpreter, which may have a Ctrl-C waiting to interrupt it.
  ~ThreadedNewFile() override {
    if (getpid() == process_) {
      failure_of([&] { run_as_request([&] { blocking_.reset(); }); });
    } else {
      std::ignore = blocking_.release();  // The upload is the parent's to finish or abort.
    }
  }

  void write(std::span<const std::byte> bytes) override { blocking_->write(bytes); }
  void commit() override {
    run_as_request([&] { blocking_->commit(); });
  }

 private:
  std::unique_ptr<NewFile> blocking_;
  pid_t process_ = getpid();
};

class ThreadedFileSystem final : public FileSystem {
 public:
  explicit ThreadedFileSystem(std::shared_ptr<FileSystem> blocking) : blocking_(std::move(blocking)) {}

  std::optional<FileInfo> info(const std::string& path) const override {
    return ask_as_request([store = blocking_, path] { return store->info(path); });
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    return ask_as_request([store = blocking_, folder] { return store->list(folder); });
  }

  std::optional<std::vector<FileInfo>> list_recursively(const std::string& folder) const override {
    return ask_as_request([store = blocking_, folder] { return store->list_recursively(folder); });
  }

  std::shared_ptr<const Source> open(const FileInfo& file) const override {
    return std::make_shared<ThreadedSource>(blocking_->open(file));
  }

  std::optional<OpenedFile> open_if_file(const std::string& path) const override {
    std::optional<OpenedFile> file = ask_as_request([store = blocking_, path] { return store->open_if_file(path); });
    if (file) file->source = std::make_shared<ThreadedSource>(std::move(file->source));
    return file;
  }

  std::unique_ptr<NewFile> create(const std::string& path) override {
    std::unique_ptr<NewFile> file;
    run_as_request([&] { file = blocking_->create(path); });
    return std::make_unique<ThreadedNewFile>(std::move(file));
  }

  void remove(const std::string& path) override {
    run_as_request([&] { blocking_->remove(path); });
  }

  void make_folders(const std::string& folder) override {
    run_as_request([&] { blocking_->make_folders(folder); });
  }

 private:
  std::shared_ptr<FileSystem> blocking_;
};

}  // namespace

std::shared_ptr<FileSystem> with_request_threads(std::shared_ptr<FileSystem> blocking) {
  return std::make_shared<ThreadedFileSystem>(std::move(blocking));
}

}  // namespace tailrace
