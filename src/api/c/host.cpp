// A C host's callbacks as a Source, a Sink and a Context.
#include <tuple>

#include "api/c/callbacks.h"

namespace tailrace::c {
namespace {

std::vector<tailrace_range> plain_ranges(std::span<const Source::Range> ranges) {
  std::vector<tailrace_range> plain;
  plain.reserve(ranges.size());
  for (const auto& [offset, destination] : ranges) plain.push_back({offset, destination.size(), destination.data()});
  return plain;
}

void finish_host_read(void* request, int code) {
  const std::unique_ptr<Source::Done> done(static_cast<Source::Done*>(request));
  (*done)(code == 0 ? nullptr : std::make_exception_ptr(HostError("read", code)));
}

class HostSource final : public Source {
 public:
  explicit HostSource(Callbacks<tailrace_source> host) : host_(std::move(host)) { required(host_->read, "read"); }

  uint64_t size() const override { return host_->size; }

  void read(std::span<const Range> ranges) const override {
    check_host("read", host_->read(host_->user, plain_ranges(ranges).data(), ranges.size()));
  }

  void start_read(std::span<const Range> ranges, Done done) const override {
    if (host_->start_read == nullptr) return Source::start_read(ranges, std::move(done));
    auto request = std::make_unique<Done>(std::move(done));
    check_host("start_read", host_->start_read(host_->user, plain_ranges(ranges).data(), ranges.size(),
                                               finish_host_read, request.get()));
    std::ignore = request.release();  // It is the host's now, and may be gone already.
  }

  Coalescing coalescing() const override {
    constexpr uint64_t kUsualOpenRequests = 100;
    Coalescing cost{.max_gap = host_->max_gap};
    if (host_->max_bytes != 0) cost.max_bytes = host_->max_bytes;
    if (host_->start_read != nullptr) {
      const uint64_t requests = host_->max_open_requests != 0 ? host_->max_open_requests : kUsualOpenRequests;
      cost.max_open_requests = static_cast<unsigned>(std::min<uint64_t>(requests, UINT16_MAX));
      cost.max_gap = std::max<uint64_t>(cost.max_gap, 1);  // Only costly requests are made ahead.
    }
    return cost;
  }

 private:
  Callbacks<tailrace_source> host_;
};

class HostSink final : public Sink {
 public:
  explicit HostSink(Callbacks<tailrace_sink> host) : host_(std::move(host)) { required(host_->write, "write"); }

  void write(ByteSpan bytes) override { check_host("write", host_->write(host_->user, bytes.data(), bytes.size())); }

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
  if (host->on_warning != nullptr) {
    context.on_warning = [host](const std::string& message) {
      check_host("on_warning", host->on_warning(host->user, message.c_str()));
    };
  }
  if (host->on_progress != nullptr) {
    context.on_progress = [host](const Progress& progress) {
      const tailrace_progress plain = plain_progress(progress);
      check_host("on_progress", host->on_progress(host->user, &plain));
    };
  }
  return context;
}

}  // namespace

tailrace_progress plain_progress(const Progress& progress) {
  static_assert(TAILRACE_PROGRESS_FILES == static_cast<int>(Progress::Unit::kFiles));
  static_assert(TAILRACE_PROGRESS_ROWS == static_cast<int>(Progress::Unit::kRows));
  return {.struct_size = sizeof(tailrace_progress),
          .unit = static_cast<uint64_t>(progress.unit),
          .done = progress.done,
          .total = count_or_unknown(progress.total)};
}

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
