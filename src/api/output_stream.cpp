#include "api/output_stream.h"

#include <deque>

#include "api/running_write.h"

namespace tailrace {
namespace {

class ChunkQueue final : public Sink {
 public:
  void write(ByteSpan bytes) override {
    for (size_t begin = 0; begin < bytes.size(); begin += OutputStream::kMostChunkBytes) {
      chunks_.push_back(
          Buffer::copy_of(bytes.subspan(begin, std::min(bytes.size() - begin, OutputStream::kMostChunkBytes))));
    }
  }

  bool empty() const { return chunks_.empty(); }

  SharedBytes take_oldest() {
    const auto chunk = std::make_shared<const Buffer>(std::move(chunks_.front()));
    chunks_.pop_front();
    return {chunk->span(), chunk};
  }

 private:
  std::deque<Buffer> chunks_;
};

}  // namespace

struct OutputStream::State {
  std::shared_ptr<ChunkQueue> chunks = std::make_shared<ChunkQueue>();
  /// Gone once it has ended or failed, and its threads and memory with it.
  std::optional<RunningWrite> write;
  std::exception_ptr failure;
};

OutputStream::OutputStream(OutputData data, std::string_view format, const Options& options, Context context)
    : state_(std::make_unique<State>()) {
  state_->write.emplace(std::move(data), WritePlan({.sink = state_->chunks}, format, options), std::move(context));
}

OutputStream::OutputStream(OutputStream&&) noexcept = default;
OutputStream& OutputStream::operator=(OutputStream&&) noexcept = default;
OutputStream::~OutputStream() = default;

std::optional<SharedBytes> OutputStream::next() {
  State& state = *state_;
  try {
    if (state.write) state.write->check_cancelled();
    while (state.write && state.chunks->empty()) {
      if (!state.write->step()) state.write.reset();
    }
  } catch (...) {
    state.failure = std::current_exception();
    state.write.reset();
  }
  if (state.failure) std::rethrow_exception(state.failure);
  if (state.chunks->empty()) return std::nullopt;
  return state.chunks->take_oldest();
}

}  // namespace tailrace
