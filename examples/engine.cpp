// Tailrace inside an engine that owns its threads, its I/O and its memory.
//
//   engine flights.vortex "dep_delay > 60" late.parquet
//
// Counts the matching rows split by split on the engine's pool, and then writes them to a file.
#include <fcntl.h>
#include <tailrace/tailrace.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <future>
#include <iostream>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

namespace {

class Pool {
 public:
  explicit Pool(unsigned threads) {
    for (unsigned i = 0; i < threads; ++i) workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }

  void submit(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    ready_.notify_one();
  }

 private:
  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (ready_.wait(lock, stop, [this] { return !tasks_.empty(); })) {
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any ready_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::jthread> workers_;
};

/// Charges one query for its memory, and refuses what would pass its budget.
class Budget final : public tailrace::Allocator {
 public:
  explicit Budget(size_t limit) : limit_(limit) {}

  void* allocate(size_t size) override {
    void* data = (used_ += size) <= limit_ ? operator new(size, kAlignment, std::nothrow) : nullptr;
    if (data == nullptr) used_ -= size;
    return data;
  }

  void deallocate(void* data, size_t size) noexcept override {
    operator delete(data, kAlignment);
    used_ -= size;
  }

  size_t used() const { return used_; }

 private:
  static constexpr std::align_val_t kAlignment{64};
  size_t limit_;
  std::atomic<size_t> used_ = 0;
};

/// Stands for the engine's own storage layer. What it throws reaches the engine unchanged.
class StoredObject final : public tailrace::Source {
 public:
  explicit StoredObject(const char* path) : size_(std::filesystem::file_size(path)), descriptor_(open(path, O_RDONLY)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), path);
  }
  ~StoredObject() override { close(descriptor_); }

  uint64_t size() const override { return size_; }

  void read(std::span<const Range> ranges) const override {
    for (auto [offset, destination] : ranges) {
      while (!destination.empty()) {
        const ssize_t count = pread(descriptor_, destination.data(), destination.size(), static_cast<off_t>(offset));
        if (count <= 0) throw std::system_error(count < 0 ? errno : EIO, std::generic_category(), "pread");
        offset += count;
        destination = destination.subspan(count);
      }
    }
  }

  Coalescing coalescing() const override { return {.max_gap = 64 << 10, .max_bytes = 8 << 20}; }

 private:
  uint64_t size_;
  int descriptor_;
};

int64_t count_claims(const tailrace::ScanRun& run) {
  int64_t rows = 0;
  while (std::optional<tailrace::ScanRun::Claim> claim = run.claim()) {
    for (ArrowArray batch; claim->reader.next(&batch); batch.release(&batch)) rows += batch.length;
  }
  return rows;
}

int64_t count_on_pool(const tailrace::Scan& scan, Pool& pool, unsigned threads) {
  const tailrace::ScanRun run = scan.start();
  std::vector<std::future<int64_t>> counts;
  for (unsigned thread = 0; thread < threads; ++thread) {
    auto task = std::make_shared<std::packaged_task<int64_t()>>([run] { return count_claims(run); });
    counts.push_back(task->get_future());
    pool.submit([task] { (*task)(); });
  }
  int64_t rows = 0;
  for (std::future<int64_t>& count : counts) rows += count.get();
  return rows;
}

tailrace::Summary write_file(const tailrace::Scan& scan, const std::string& path, const tailrace::Context& context) {
  ArrowSchema schema;
  scan.export_schema(&schema);
  const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> release_schema(&schema, schema.release);

  tailrace::Writer writer(path, schema, "parquet", {{"compression", "zstd"}}, context);
  writer.append(scan);
  return writer.finish();
}

void run_query(const char* input, const char* filter, const char* output) {
  Pool pool(4);
  const auto budget = std::make_shared<Budget>(512 << 20);
  std::stop_source cancel;
  const tailrace::Context context{
      .allocator = budget,
      .submit = [&pool](std::function<void()> task) { pool.submit(std::move(task)); },
      .threads = 4,
      .memory_limit = 64 << 20,
      .stop = cancel.get_token(),
  };

  const tailrace::File file = tailrace::File::open(std::make_shared<StoredObject>(input));
  const tailrace::Scan scan = file.scan({.where = tailrace::Expr::parse(filter)}, context);

  const int64_t matched = count_on_pool(scan, pool, context.threads);
  const tailrace::Metrics metrics = scan.metrics();
  std::cout << "matched " << matched << " rows in " << metrics.splits_read << " splits; read " << metrics.bytes_read
            << " bytes and held at most " << metrics.peak_bytes << '\n';

  const tailrace::Summary summary = write_file(scan, output, context);
  std::cout << "wrote " << summary.rows << " rows in " << summary.bytes << " bytes; the scan still holds "
            << budget->used() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: engine INPUT FILTER OUTPUT.parquet\n";
    return 2;
  }
  try {
    run_query(argv[1], argv[2], argv[3]);
    return 0;
  } catch (const tailrace::Error& error) {
    std::cerr << "query failed: " << error.what() << '\n';
    return error.code() == tailrace::ErrorCode::kInvalidArgument ? 2 : 1;
  } catch (const std::system_error& error) {
    std::cerr << "storage failed: " << error.what() << '\n';
    return 1;
  }
}
