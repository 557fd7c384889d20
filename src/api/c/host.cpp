// A C host's callbacks as a Source, a Sink and a Context.
#include "api/c/handles.h"

namespace tailrace::c {
namespace {

/// A host's struct of callbacks, whose `user` is released with the last copy.
template <class Struct>
class Callbacks {
 public:
  explicit Callbacks(const Struct* given) : given_(read_sized(given)), user_(given_.user, Release{given_.release}) {}

  const Struct* operator->() const { return &given_; }

 private:
  struct Release {
    void (*release)(void*);
    void operator()(void* user) const {
      if (release != nullptr) release(user);
    }
  };

  Struct given_;
  std::shared_ptr<void> user_;
};

class HostSource final : public Source {
 public:
  explicit HostSource(Callbacks<tailrace_source> host) : host_(std::move(host)) { required(host_->read, "read"); }

  uint64_t size() const override { return host_->size; }

  void read(std::span<const Range> ranges) const override {
    std::vector<tailrace_range> plain;
    plain.reserve(ranges.size());
    for (const auto& [offset, destination] : ranges) plain.push_back({offset, destination.size(), destination.data()});
    if (const int code = host_->read(host_->user, plain.data(), plain.size())) throw HostError("read", code);
  }

  Coalescing coalescing() const override {
    return {host_->max_gap, host_->max_bytes != 0 ? host_->max_bytes : Coalescing().max_bytes};
  }

 private:
  Callbacks<tailrace_source> host_;
};

class HostSink final : public Sink {
 public:
  explicit HostSink(Callbacks<tailrace_sink> host) : host_(std::move(host)) { required(host_->write, "write"); }

  void write(ByteSpan bytes) override {
    if (const int code = host_->write(host_->user, bytes.data(), bytes.size())) throw HostError("write", code);
  }

 private:
  Callbacks<tailrace_sink> host_;
};

class HostAllocator final : public Allocator {
 public:
  explicit HostAllocator(Callbacks<tailrace_context_options> host) : host_(std::move(host)) {
    required(host_->allocate, "allocate");
    required(host_->deallocate, "deallocate");
  }

  void* allocate(size_t size) override { return host_->allocate(host_->user, size); }
  void deallocate(void* data, size_t size) noexcept override { host_->deallocate(host_->user, data, size); }

 private:
  Callbacks<tailrace_context_options> host_;
};

using Task = std::function<void()>;

void run_task(void* task) {
  const std::unique_ptr<Task> owned(static_cast<Task*>(task));
  (*owned)();
}

Context host_context(const tailrace_context_options* options) {
  const Callbacks host(options);
  Context context{.threads = static_cast<unsigned>(std::clamp<uint64_t>(host->threads, 1, UINT16_MAX)),
                  .memory_limit = host->memory_limit};
  if (host->allocate != nullptr || host->deallocate != nullptr) {
    context.allocator = std::make_shared<HostAllocator>(host);
  }
  if (host->submit != nullptr) {
    context.submit = [host](Task task) { host->submit(host->user, run_task, new Task(std::move(task))); };
  }
  return context;
}

}  // namespace

std::shared_ptr<const Source> host_source(const tailrace_source* source) {
  return std::make_shared<HostSource>(Callbacks(required(source, "source")));
}

std::shared_ptr<Sink> host_sink(const tailrace_sink* sink) {
  return std::make_shared<HostSink>(Callbacks(required(sink, "sink")));
}

}  // namespace tailrace::c

using namespace tailrace::c;

tailrace_error* tailrace_context_new(const tailrace_context_options* options, tailrace_context** out) {
  return guarded([&] {
    tailrace_context made{.context = host_context(options)};
    made.context.stop = made.stop.get_token();
    give(out, std::move(made));
  });
}

void tailrace_context_cancel(tailrace_context* context) { context->stop.request_stop(); }

void tailrace_context_free(tailrace_context* context) { delete context; }
