// The last stage of every write: an output whose bytes take their place when it finishes.
#pragma once

#include <functional>
#include <memory>

#include "publish/own_input.h"
#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/file_system.h"

namespace tailrace {

/// Makes the output of one file, on any thread. The sink and the scheduler must outlive the output.
using MakeFileOutput = std::function<std::unique_ptr<Output>(const Field& schema, Sink& sink, Scheduler& scheduler)>;

/// An Output whose finish() also commits. Destroyed before that, it leaves its destination as it was.
class Publisher : public Output {
 public:
  /// Says where the next rows come from, so that a write among its own inputs can be refused.
  virtual void read_from(const InputFiles& input) = 0;

  /// Of all the files, once finished.
  virtual uint64_t bytes_written() const = 0;
};

/// Counts the bytes on their way to a file.
class CountedFile final : public NewFile {
 public:
  explicit CountedFile(std::unique_ptr<NewFile> file) : file_(std::move(file)) {}

  void write(ByteSpan bytes) override {
    file_->write(bytes);
    bytes_ += bytes.size();
  }
  void commit() override { file_->commit(); }

  uint64_t bytes() const { return bytes_; }

 private:
  std::unique_ptr<NewFile> file_;
  uint64_t bytes_ = 0;
};

/// A sink as a file whose bytes appear as they are written, so that there is nothing to commit or to take back.
std::unique_ptr<NewFile> as_new_file(std::shared_ptr<Sink> sink);

using CheckInput = std::function<void(const InputFiles& input)>;

/// Writes all the rows to one file.
std::unique_ptr<Publisher> file_publisher(std::unique_ptr<NewFile> file, CheckInput check_input, const Field& schema,
                                          const MakeFileOutput& make_output, Scheduler& scheduler);

}  // namespace tailrace
