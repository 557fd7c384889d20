#include "codecs/stream_decoders.h"

#include <iconv.h>
#include <zstd.h>
#include <zstd_errors.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "base/buffer.h"
#include "base/error.h"

namespace tailrace {
namespace {

/// One step that turns a stream of bytes into another.
class StreamDecoder {
 public:
  explicit StreamDecoder(ReadSome source) : source_(std::move(source)) {}
  StreamDecoder(const StreamDecoder&) = delete;
  StreamDecoder& operator=(const StreamDecoder&) = delete;
  virtual ~StreamDecoder() = default;

  size_t read(std::span<std::byte> out) {
    std::span<std::byte> room = out;
    while (true) {
      const size_t offered = input_.size();
      decode(input_, room);
      if (room.size() < out.size()) return out.size() - room.size();
      if (input_.size() == offered && !refill()) break;
    }
    if (!input_.empty()) fail_cut_short();
    finish(room);
    return out.size() - room.size();
  }

 protected:
  /// Removes what it has used from the front of both spans.
  virtual void decode(ByteSpan& in, std::span<std::byte>& out) = 0;

  /// Called at each read after the end of the source, to give what was held back or to refuse an early end.
  virtual void finish(std::span<std::byte>& out) = 0;

  [[noreturn]] static void fail_cut_short() { fail_corrupt("the data is cut short"); }

 private:
  bool refill() {
    const size_t kept = input_.size();
    if (kept != 0) std::memmove(buffer_.data(), input_.data(), kept);
    const size_t added = source_(std::span(buffer_).subspan(kept));
    input_ = buffer_.bytes().first(kept + added);
    return added != 0;
  }

  ReadSome source_;
  Vector<std::byte> buffer_{128 * kKiB};
  ByteSpan input_;
};

class GzipStreamDecoder final : public StreamDecoder {
 public:
  explicit GzipStreamDecoder(ReadSome source) : StreamDecoder(std::move(source)) {
    constexpr int kGzipFraming = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipFraming) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStreamDecoder() override { inflateEnd(&stream_); }

 private:
  void decode(ByteSpan& in, std::span<std::byte>& out) override {
    if (stream_.total_in == 0) {
      while (!in.empty() && in.front() == std::byte{0}) in = in.subspan(1);
    }
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = std::min<size_t>(out.size(), UINT32_MAX);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_DATA_ERROR) fail_corrupt("the gzip data is damaged: {}", stream_.msg);
    if (status == Z_STREAM_END) inflateReset(&stream_);  // Another member may follow.
    in = in.last(stream_.avail_in);
    out = out.subspan(reinterpret_cast<std::byte*>(stream_.next_out) - out.data());
  }

  void finish(std::span<std::byte>&) override {
    if (stream_.total_in != 0) fail_cut_short();
  }

  z_stream stream_{};
};

class ZstdStreamDecoder final : public StreamDecoder {
 public:
  ZstdStreamDecoder(ReadSome source, uint64_t most_history) : StreamDecoder(std::move(source)) {
    if (!context_) throw std::bad_alloc();
    const ZSTD_bounds possible = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    history_log_ =
        std::clamp(static_cast<int>(std::bit_width(most_history)) - 1, possible.lowerBound, possible.upperBound);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, history_log_);
  }

 private:
  void decode(ByteSpan& in, std::span<std::byte>& out) override {
    if (in.empty() && between_frames_) return;
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &output, &input);
    check(status);
    between_frames_ = status == 0;
    in = in.subspan(input.pos);
    out = out.subspan(output.pos);
  }

  void finish(std::span<std::byte>&) override {
    if (!between_frames_) fail_cut_short();
  }

  void check(size_t status) const {
    switch (ZSTD_getErrorCode(status)) {
      case ZSTD_error_no_error: return;
      case ZSTD_error_memory_allocation: throw std::bad_alloc();
      case ZSTD_error_frameParameter_windowTooLarge:
        fail(ErrorCode::kLimit,
             "the Zstandard data needs over {} MiB of memory; raise `memory_limit`, or decompress it",
             (uint64_t{1} << history_log_) / kMiB);
      case ZSTD_error_dictionary_wrong:
        fail(ErrorCode::kUnsupported, "the Zstandard data needs a dictionary; decompress it first");
      default: fail_corrupt("the Zstandard data is damaged: {}", ZSTD_getErrorName(status));
    }
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  int history_log_;
  bool between_frames_ = true;
};

class CharsetDecoder final : public StreamDecoder {
 public:
  CharsetDecoder(ReadSome source, const std::string& encoding)
      : StreamDecoder(std::move(source)), encoding_(encoding), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<intptr_t>(converter_) == -1) {
      fail(ErrorCode::kInvalidArgument, "the encoding \"{}\" is unknown; `iconv --list` shows the names", encoding);
    }
  }
  ~CharsetDecoder() override { iconv_close(converter_); }

 private:
  void decode(ByteSpan& in, std::span<std::byte>& out) override {
    if (converted_.empty() && !in.empty()) convert(&in);
    hand_out(out);
  }

  /// In some encodings a letter is held back, in case an accent follows it.
  void finish(std::span<std::byte>& out) override {
    convert(nullptr);
    hand_out(out);
  }

  /// Null flushes.
  void convert(ByteSpan* in) {
    auto* from = in != nullptr ? const_cast<char*>(text_of(*in).data()) : nullptr;
    size_t unread = in != nullptr ? in->size() : 0;
    char* to = buffer_.data();
    size_t room = buffer_.size();
    const bool is_invalid = iconv(converter_, &from, &unread, &to, &room) == SIZE_MAX && errno == EILSEQ;
    if (is_invalid && to == buffer_.data()) fail_corrupt("the text is not {}, which `encoding` names", encoding_);
    if (in != nullptr) *in = in->last(unread);
    converted_ = buffer_.bytes().first(buffer_.size() - room);
  }

  /// A reader may offer room for less than a character, so characters are converted ahead and handed out by the byte.
  void hand_out(std::span<std::byte>& out) {
    const size_t count = std::min(converted_.size(), out.size());
    copy_bytes(out.data(), converted_.data(), count);
    converted_ = converted_.subspan(count);
    out = out.subspan(count);
  }

  std::string encoding_;
  Vector<char> buffer_{64 * kKiB};
  ByteSpan converted_;
  iconv_t converter_;
};

template <class Step, class... Args>
ReadSome read_through(ReadSome source, const Args&... args) {
  return
      [step = std::make_shared<Step>(std::move(source), args...)](std::span<std::byte> out) { return step->read(out); };
}

}  // namespace

bool starts_gzip(ByteSpan head) { return text_of(head).starts_with("\x1F\x8B"); }

bool starts_zstd(ByteSpan head) {
  if (head.size() < sizeof(uint32_t)) return false;
  const auto magic = load<uint32_t>(head.data());
  return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

ReadSome gzip_decoder(ReadSome source) { return read_through<GzipStreamDecoder>(std::move(source)); }

ReadSome zstd_decoder(ReadSome source, uint64_t most_history) {
  return read_through<ZstdStreamDecoder>(std::move(source), most_history);
}

ReadSome charset_decoder(ReadSome source, const std::string& encoding) {
  return read_through<CharsetDecoder>(std::move(source), encoding);
}

}  // namespace tailrace
