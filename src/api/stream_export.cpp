#include "api/stream_export.h"

#include <atomic>
#include <cerrno>
#include <exception>
#include <new>

#include "tailrace/error.h"

namespace tailrace {
namespace {

int errno_for(ErrorCode code) {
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

class ExportedStream {
 public:
  using Holder = std::shared_ptr<ExportedStream>;

  explicit ExportedStream(std::shared_ptr<BatchProducer> producer) : producer_(std::move(producer)) {}

  /// A copy, so that a call which is under way survives the stream's release by another thread.
  static Holder of(ArrowArrayStream* stream) { return *static_cast<Holder*>(stream->private_data); }

  template <class Action>
  int status_of(const Action& action) noexcept {
    try {
      action(*producer_);
      return 0;
    } catch (const Error& error) {
      return report(errno_for(error.code()), error.what());
    } catch (const std::bad_alloc&) {
      return report(ENOMEM, "out of memory");
    } catch (const std::exception& error) {
      return report(EIO, error.what());
    } catch (...) {
      return report(EIO, "a callback of the host threw an exception");
    }
  }

  const char* message() const { return message_; }

 private:
  int report(int status, const char* text) noexcept {
    const char* none = nullptr;
    if (message_.compare_exchange_strong(none, text)) failure_ = std::current_exception();
    return status;
  }

  std::shared_ptr<BatchProducer> producer_;
  std::atomic<const char*> message_ = nullptr;
  std::exception_ptr failure_;  // Keeps the message alive.
};

}  // namespace

void export_stream(std::shared_ptr<BatchProducer> producer, ArrowArrayStream* out) {
  out->private_data = new ExportedStream::Holder(std::make_shared<ExportedStream>(std::move(producer)));
  out->get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    return ExportedStream::of(self)->status_of([&](const BatchProducer& from) { from.export_schema(schema); });
  };
  out->get_next = [](ArrowArrayStream* self, ArrowArray* batch) {
    return ExportedStream::of(self)->status_of([&](BatchProducer& from) { from.next(batch); });
  };
  out->get_last_error = [](ArrowArrayStream* self) { return ExportedStream::of(self)->message(); };
  out->release = [](ArrowArrayStream* self) {
    self->release = nullptr;
    delete static_cast<ExportedStream::Holder*>(self->private_data);
  };
}

}  // namespace tailrace
