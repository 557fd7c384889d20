#include "arrow/c_stream.h"

#include <atomic>
#include <cerrno>
#include <system_error>

#include "arrow/c_array.h"
#include "arrow/c_handle.h"
#include "arrow/c_schema.h"

namespace tailrace {
namespace {

/// EINVAL is no sign of damaged data: pyarrow gives it for nearly any exception of the code that makes its batches.
void check_status(int status, CHandle<ArrowArrayStream>& stream) {
  if (status == 0) return;
  const char* text = stream->get_last_error(stream.get());
  const ErrorCode code = status == ENOMEM      ? ErrorCode::kLimit
                         : status == ECANCELED ? ErrorCode::kCancelled
                         : status == ENOSYS    ? ErrorCode::kUnsupported
                                               : ErrorCode::kIo;
  fail(code, "the Arrow stream failed: {}", text != nullptr ? text : std::generic_category().message(status));
}

class ImportedStream {
 public:
  explicit ImportedStream(CHandle<ArrowArrayStream> stream) : stream_(std::move(stream)), importer_(*read_schema()) {}

  const Field& schema() const { return importer_.schema(); }

  void claim() {
    if (claimed_.exchange(true)) fail(ErrorCode::kInvalidArgument, "an Arrow stream can be read only once");
  }

  std::optional<Batch> next() {
    CHandle<ArrowArray> batch;
    check_status(stream_->get_next(stream_.get(), batch.get()), stream_);
    if (!batch) return std::nullopt;
    return importer_.import(batch.get());
  }

 private:
  CHandle<ArrowSchema> read_schema() {
    CHandle<ArrowSchema> schema;
    check_status(stream_->get_schema(stream_.get(), schema.get()), stream_);
    return schema;
  }

  CHandle<ArrowArrayStream> stream_;
  BatchImporter importer_;
  std::atomic<bool> claimed_ = false;
};

/// The one pass that a stream allows.
class StreamPass final : public BatchPass {
 public:
  explicit StreamPass(std::shared_ptr<ImportedStream> stream) : stream_(std::move(stream)) { stream_->claim(); }

  std::optional<Batch> next() override { return stream_->next(); }

 private:
  std::shared_ptr<ImportedStream> stream_;
};

}  // namespace

InputPtr stream_input(ArrowArrayStream* stream) {
  if (stream == nullptr || stream->release == nullptr) {
    fail(ErrorCode::kInvalidArgument, "an Arrow stream is missing or has been released");
  }
  const auto imported = std::make_shared<ImportedStream>(CHandle<ArrowArrayStream>(stream));
  return sequential_input(imported->schema(), std::nullopt,
                          [imported](const std::vector<uint32_t>&) { return std::make_unique<StreamPass>(imported); });
}

}  // namespace tailrace
