#include "text/compressed_output.h"

#include "codecs/stream_encoders.h"

namespace tailrace {
namespace {

/// Each block of gzip starts without a history of 32 KiB, which at this size costs under 1%.
constexpr size_t kCompressedBlockBytes = 512 * kKiB;

/// Cuts the text into blocks by its position alone, so that the result does not depend on how it was written.
class BlockCompressor : public Sink {
 public:
  void write(ByteSpan bytes) final {
    while (!bytes.empty()) {
      const size_t count = std::min(bytes.size(), kCompressedBlockBytes - block_.size());
      block_.append(bytes.first(count));
      bytes = bytes.subspan(count);
      if (block_.size() == kCompressedBlockBytes) compress(block_.finish(), StreamPart::kMiddle);
    }
  }

  void flush() {
    if (!block_.empty()) compress(block_.finish(), StreamPart::kMiddle);
    wait();
  }

  void finish() {
    compress(block_.finish(), StreamPart::kLast);
    wait();
  }

  uint64_t buffered_bytes() const { return block_.size(); }

 private:
  virtual void compress(Buffer block, StreamPart part) = 0;
  /// Until all the blocks so far have reached the sink.
  virtual void wait() {}

  Vector<std::byte> block_;
};

/// Deflating is many times slower than printing, so the blocks go to the scheduler's threads.
class GzipCompressor final : public BlockCompressor {
 public:
  GzipCompressor(int level, Sink& sink, Scheduler& scheduler) : level_(level), sink_(sink), tasks_(scheduler) {}

 private:
  void compress(Buffer block, StreamPart part) override {
    const uint64_t bytes = block.size();
    tasks_.submit(bytes, [this, part, block = std::move(block)]() -> TaskQueue::Commit {
      return [this, part, deflated = share_result(deflate_block(block.span(), level_, part))] {
        if (!std::exchange(has_begun_, true)) sink_.write(GzipFraming::header());
        framing_.add(*deflated);
        sink_.write(deflated->bytes.bytes());
        if (part == StreamPart::kLast) sink_.write(framing_.trailer());
      };
    });
  }

  void wait() override { tasks_.commit_all(); }

  const int level_;
  Sink& sink_;
  GzipFraming framing_;
  bool has_begun_ = false;
  TaskQueue tasks_;
};

/// A frame cannot be made in parts, so this runs on the output's own thread while the others print.
class ZstdCompressor final : public BlockCompressor {
 public:
  ZstdCompressor(int level, Sink& sink) : encoder_(level), sink_(sink) {}

 private:
  void compress(Buffer block, StreamPart part) override { sink_.write(encoder_.encode(block.span(), part).bytes()); }

  ZstdEncoder encoder_;
  Sink& sink_;
};

class CompressedOutput final : public Output {
 public:
  CompressedOutput(std::unique_ptr<BlockCompressor> compressor, std::unique_ptr<Output> plain)
      : compressor_(std::move(compressor)), plain_(std::move(plain)) {}

  void write(Batch batch) override { plain_->write(std::move(batch)); }

  void flush() override {
    plain_->flush();
    compressor_->flush();
  }

  void finish() override {
    plain_->finish();
    compressor_->finish();
  }

  uint64_t buffered_bytes() const override { return plain_->buffered_bytes() + compressor_->buffered_bytes(); }

 private:
  std::unique_ptr<BlockCompressor> compressor_;
  std::unique_ptr<Output> plain_;
};

}  // namespace

std::unique_ptr<Output> compressed_output(const std::function<std::unique_ptr<Output>(Sink&)>& make_plain,
                                          TextCompression compression, Sink& sink, Scheduler& scheduler) {
  std::unique_ptr<BlockCompressor> compressor;
  if (compression.codec == TextCompression::Codec::kGzip) {
    compressor = std::make_unique<GzipCompressor>(compression.level, sink, scheduler);
  } else {
    compressor = std::make_unique<ZstdCompressor>(compression.level, sink);
  }
  std::unique_ptr<Output> plain = make_plain(*compressor);
  return std::make_unique<CompressedOutput>(std::move(compressor), std::move(plain));
}

}  // namespace tailrace
