#include "host.h"

#include "duckdb/execution/executor.hpp"
#include "duckdb/logging/logger.hpp"
#include "duckdb/parallel/task_scheduler.hpp"
#include "duckdb/storage/buffer_manager.hpp"

namespace tailrace::duck {
namespace {

/// DuckDB's allocator promises no alignment, so each buffer starts a little way into its block, after a byte that says
/// how far.
class BufferManagerAllocator final : public Allocator {
 public:
  BufferManagerAllocator(ClientContext& client, Lifetime lifetime)
      : blocks_(duckdb::BufferAllocator::Get(client)),
        database_(lifetime == Lifetime::kBeyondQuery ? client.db : nullptr) {}

  void* allocate(size_t size) override {
    uint8_t* block = blocks_.AllocateData(size + kAlignment);
    const size_t padding = kAlignment - reinterpret_cast<uintptr_t>(block) % kAlignment;
    block[padding - 1] = static_cast<uint8_t>(padding);
    return block + padding;
  }

  void deallocate(void* data, size_t size) noexcept override {
    auto* buffer = static_cast<uint8_t*>(data);
    blocks_.FreeData(buffer - buffer[-1], size + kAlignment);
  }

 private:
  static constexpr size_t kAlignment = 64;

  duckdb::Allocator& blocks_;
  duckdb::shared_ptr<duckdb::DatabaseInstance> database_;  // Owns blocks_.
};

class LibraryTask final : public duckdb::Task {
 public:
  explicit LibraryTask(std::function<void()> work) : work_(std::move(work)) {}

  duckdb::TaskExecutionResult Execute(duckdb::TaskExecutionMode) override {
    work_();
    return duckdb::TaskExecutionResult::TASK_FINISHED;
  }

  std::string TaskType() const override { return "TailraceTask"; }

 private:
  std::function<void()> work_;
};

}  // namespace

Context query_context(ClientContext& client, Lifetime lifetime) {
  // A query has several scans, and its joins and aggregates need the most.
  constexpr uint64_t kSharesOfMemory = 8;
  const duckdb::weak_ptr<ClientContext> weak_client = client.shared_from_this();
  Context context;
  context.allocator = std::make_shared<BufferManagerAllocator>(client, lifetime);
  context.memory_limit = duckdb::BufferManager::GetBufferManager(client).GetMaxMemory() / kSharesOfMemory;
  context.on_warning = [weak_client](const std::string& message) {
    using duckdb::DefaultLogType, duckdb::Logger, duckdb::LogLevel;  // For the macro.
    if (const auto alive = weak_client.lock()) DUCKDB_LOG_WARNING(*alive, "%s", message);
  };
  return context;
}

Context parallel_context(ClientContext& client) {
  duckdb::TaskScheduler& scheduler = duckdb::TaskScheduler::GetScheduler(client);
  Context context = query_context(client, Lifetime::kWithinQuery);
  context.threads = static_cast<unsigned>(scheduler.NumberOfThreads());
  // The thread that waits for the query's result takes only tasks of the query's own queue.
  context.submit = [&scheduler, &queue = client.GetExecutor().GetToken()](std::function<void()> work) {
    scheduler.ScheduleTask(queue, duckdb::make_shared_ptr<LibraryTask>(std::move(work)));
  };
  return context;
}

void throw_for_duckdb(const Error& error) {
  const std::string message = error.what();
  switch (error.code()) {
    case ErrorCode::kIo: throw duckdb::IOException(message);
    case ErrorCode::kUnsupported: throw duckdb::NotImplementedException(message);
    case ErrorCode::kCancelled: throw duckdb::InterruptException();
    default: throw duckdb::InvalidInputException(message);
  }
}

}  // namespace tailrace::duck
