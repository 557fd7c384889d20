// The table that the API's tests share, and a host that lives in memory.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "arrow/c_handle.h"
#include "tailrace/tailrace.h"

namespace tailrace::testing {

/// Enough for several splits and zones.
constexpr int64_t kTripRows = 300'000;

/// `id` is the row's number. `city` is "Oslo", "Bern", null, and so on in turn. `noise` does not compress.
CHandle<ArrowSchema> trips_schema();
CHandle<ArrowArray> trips_batch(int64_t begin, int64_t end);

/// The first `rows` trips in `format`.
std::string written_trips(std::string_view format, int64_t rows, const Options& options = {});

/// All the trips as Vortex.
const std::string& trips_vortex();

/// The values of a 64-bit column of a batch, and of all a reader's batches.
std::vector<int64_t> values_of(const ArrowArray& batch, size_t column = 0);
std::vector<int64_t> values_of(Reader reader, size_t column = 0);

std::vector<int64_t> numbers(int64_t begin, int64_t end, int64_t step = 1);

class StringSource final : public Source {
 public:
  explicit StringSource(std::string bytes, Coalescing coalescing = {})
      : bytes_(std::move(bytes)), coalescing_(coalescing) {}

  uint64_t size() const override { return bytes_.size(); }
  void read(std::span<const Range> ranges) const override;
  Coalescing coalescing() const override { return coalescing_; }

  /// Called before each read, and may throw.
  std::function<void()> on_read;
  mutable std::atomic<uint64_t> requests = 0;
  mutable std::atomic<uint64_t> bytes_read = 0;

 private:
  std::string bytes_;
  Coalescing coalescing_;
};

struct StringSink final : Sink {
  void write(std::span<const std::byte> more) override;

  /// Called before each write, and may throw.
  std::function<void()> on_write;
  std::string bytes;
};

File open_string(std::string bytes, const Options& options = {});

/// The result of a scan in a format.
std::string written(const Scan& scan, std::string_view format, const Options& options = {},
                    const Context& context = {});

/// A new folder, which is removed with this.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string operator/(std::string_view name) const { return path_ / name; }
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

}  // namespace tailrace::testing
