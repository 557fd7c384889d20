#include "import/text_stream.h"

#include <iconv.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <cerrno>
#include <cstdint>

#include "base/error.h"

namespace tailrace {
namespace {

/// One step that turns a stream of bytes into another.
class Decoder {
 public:
  explicit Decoder(ReadSome source) : source_(std::move(source)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  size_t read(std::span<std::byte> out) {
    std::span<std::byte> room = out;
    while (true) {
      const size_t offered = input_.size();
      decode(input_, room);
      if (room.size() < out.size()) return out.size() - room.size();
      if (input_.size() == offered && !refill()) break;
    }
    if (!input_.empty() || !may_end()) fail_corrupt("the data is cut short");
    return 0;
  }

 protected:
  /// Removes what it has used from the front of both spans.
  virtual void decode(ByteSpan& in, std::span<std::byte>& out) = 0;
  virtual bool may_end() const = 0;

 private:
  bool refill() {
    const size_t kept = input_.size();
    if (kept != 0) std::memmove(buffer_.data(), input_.data(), kept);
    const size_t added = source_(std::span(buffer_).subspan(kept));
    input_ = buffer_.bytes().first(kept + added);
    return added != 0;
  }

  ReadSome source_;
  Vector<std::byte> buffer_{kMiB};
  ByteSpan input_;
};

class GzipDecoder final : public Decoder {
 public:
  explicit GzipDecoder(ReadSome source) : Decoder(std::move(source)) {
    constexpr int kGzipFraming = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipFraming) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

 private:
  void decode(ByteSpan& in, std::span<std::byte>& out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_DATA_ERROR) fail_corrupt("the gzip data is damaged: {}", stream_.msg);
    if (status == Z_STREAM_END) inflateReset(&stream_);  // Another member may follow.
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
  }

  bool may_end() const override { return stream_.total_in == 0; }

  z_stream stream_{};
};

class ZstdDecoder final : public Decoder {
 public:
  explicit ZstdDecoder(ReadSome source) : Decoder(std::move(source)) {
    if (!context_) throw std::bad_alloc();
  }

 private:
  void decode(ByteSpan& in, std::span<std::byte>& out) override {
    if (in.empty() && between_frames_) return;
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &output, &input);
    if (ZSTD_isError(status) != 0) fail_corrupt("the Zstandard data is damaged: {}", ZSTD_getErrorName(status));
    between_frames_ = status == 0;
    in = in.subspan(input.pos);
    out = out.subspan(output.pos);
  }

  bool may_end() const override { return between_frames_; }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_frames_ = true;
};

class CharsetDecoder final : public Decoder {
 public:
  CharsetDecoder(ReadSome source, const std::string& encoding)
      : Decoder(std::move(source)), encoding_(encoding), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<intptr_t>(converter_) == -1) {
      fail(ErrorCode::kInvalidArgument, "the encoding \"{}\" is unknown; `iconv --list` shows the names", encoding);
    }
  }
  ~CharsetDecoder() override { iconv_close(converter_); }

 private:
  void decode(ByteSpan& in, std::span<std::byte>& out) override {
    // A reader may offer room for less than a character, so characters are converted ahead and handed out by the byte.
    if (converted_.empty() && !in.empty()) convert(in);
    const size_t count = std::min(converted_.size(), out.size());
    copy_bytes(out.data(), converted_.data(), count);
    converted_ = converted_.subspan(count);
    out = out.subspan(count);
  }

  void convert(ByteSpan& in) {
    auto* from = const_cast<char*>(text_of(in).data());
    size_t unread = in.size();
    char* to = buffer_.data();
    size_t room = buffer_.size();
    const bool is_invalid = iconv(converter_, &from, &unread, &to, &room) == SIZE_MAX && errno == EILSEQ;
    if (is_invalid && to == buffer_.data()) fail_corrupt("the text is not {}, which `encoding` names", encoding_);
    in = in.last(unread);
    converted_ = buffer_.bytes().first(buffer_.size() - room);
  }

  bool may_end() const override { return true; }

  std::string encoding_;
  Vector<char> buffer_{64 * kKiB};
  ByteSpan converted_;
  iconv_t converter_;
};

template <class Step, class... Args>
ReadSome through(ReadSome source, const Args&... args) {
  return
      [step = std::make_shared<Step>(std::move(source), args...)](std::span<std::byte> out) { return step->read(out); };
}

enum class Compression { kNone, kGzip, kZstd };

Compression compression_of(const FileBytes& bytes) {
  const Buffer head = bytes.read(0, std::min<uint64_t>(bytes.size(), sizeof(uint32_t)));
  if (text_of(head.span()).starts_with("\x1F\x8B")) return Compression::kGzip;
  if (head.size() < sizeof(uint32_t)) return Compression::kNone;
  const auto magic = load<uint32_t>(head.data());
  const bool is_zstd = magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  return is_zstd ? Compression::kZstd : Compression::kNone;
}

}  // namespace

ReadSome read_plain(const FileBytes& bytes, uint64_t position) {
  return [bytes, position](std::span<std::byte> out) mutable {
    const size_t count = std::min<uint64_t>(out.size(), bytes.size() - position);
    bytes.read_into(position, out.first(count));
    position += count;
    return count;
  };
}

ReadSome open_text_stream(const FileBytes& bytes, const std::string& encoding) {
  ReadSome read = read_plain(bytes, 0);
  const Compression compression = compression_of(bytes);
  if (compression == Compression::kGzip) read = through<GzipDecoder>(std::move(read));
  if (compression == Compression::kZstd) read = through<ZstdDecoder>(std::move(read));
  return encoding.empty() ? read : through<CharsetDecoder>(std::move(read), encoding);
}

bool is_plain_text(const FileBytes& bytes, const std::string& encoding) {
  return encoding.empty() && compression_of(bytes) == Compression::kNone;
}

bool read_up_to(const ReadSome& read, size_t size, Vector<char>& text) {
  text.reserve(size);
  while (text.size() < size) {
    const size_t count = read(std::as_writable_bytes(std::span(text.end(), size - text.size())));
    if (count == 0) return false;
    text.resize(text.size() + count);
  }
  return true;
}

}  // namespace tailrace
