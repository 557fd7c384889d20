#include "arrow/c_stream.h"

#include <atomic>
#include <cerrno>
#include <system_error>

#include "arrow/c_array.h"
#include "arrow/c_handle.h"
#include "arrow/c_schema.h"

namespace tailrace {
namespace {

void check_status(int status, CHandle<ArrowArrayStream>& stream) {
  if (status == 0) return;
  const char* text = stream->get_last_error(stream.get());
  const ErrorCode code = status == ENOMEM      ? ErrorCode::kLimit
                         : status == ECANCELED ? ErrorCode::kCancelled
                         : status == ENOSYS    ? ErrorCode::kUnsupported
                         : status == EINVAL    ? ErrorCode::kCorrupt
                                               : ErrorCode::kIo;
  fail(code, "the Arrow stream failed: {}", text != nullptr ? text : std::generic_category().message(status));
}

int status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::kCorrupt:
    case ErrorCode::kInvalidArgument: return EINVAL;
    case ErrorCode::kUnsupported: return ENOSYS;
    case ErrorCode::kLimit: return ENOMEM;
    case ErrorCode::kCancelled: return ECANCELED;
    case ErrorCode::kIo: break;
  }
  return EIO;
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

struct ExportedStream {
  ArrowReader reader;
  std::exception_ptr failure = {};  // Keeps `message` alive.
  const char* message = nullptr;

  static ExportedStream& of(ArrowArrayStream* stream) { return *static_cast<ExportedStream*>(stream->private_data); }

  template <class Action>
  int guard(const Action& action) noexcept {
    try {
      action(reader);
      return 0;
    } catch (const Error& error) {
      return report(status_of(error.code()), error.what());
    } catch (const std::bad_alloc&) {
      return report(ENOMEM, "out of memory");
    } catch (const std::exception& error) {
      return report(EIO, error.what());
    } catch (...) {
      return report(EIO, "a callback of the host threw an exception");
    }
  }

  int report(int status, const char* text) noexcept {
    failure = std::current_exception();
    message = text;
    return status;
  }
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

void export_stream(ArrowReader reader, ArrowArrayStream* out) {
  out->private_data = new ExportedStream{std::move(reader)};
  out->get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    return ExportedStream::of(self).guard([&](const ArrowReader& from) { export_schema(from.schema(), schema); });
  };
  out->get_next = [](ArrowArrayStream* self, ArrowArray* batch) {
    return ExportedStream::of(self).guard([&](ArrowReader& from) { from.next(batch); });
  };
  out->get_last_error = [](ArrowArrayStream* self) { return ExportedStream::of(self).message; };
  out->release = [](ArrowArrayStream* self) {
    delete &ExportedStream::of(self);
    self->release = nullptr;
  };
}

}  // namespace tailrace
