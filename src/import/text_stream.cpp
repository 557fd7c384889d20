#include "import/text_stream.h"

#include <deque>

#include "run/fetcher.h"

namespace tailrace {

/// Reads a file's own bytes in order.
class TextStream::FileReader {
 public:
  FileReader(FileBytes bytes, uint64_t memory_limit)
      : bytes_(std::move(bytes)), fetcher_(std::make_shared<MemoryBudget>(memory_limit, 1)) {}

  uint64_t position() const { return position_; }
  uint64_t bytes_left() const { return bytes_.size() - position_; }

  void skip_to(uint64_t position) {
    if (position == position_) return;
    position_ = std::min(position, bytes_.size());
    bytes_in_order_ = 0;
  }

  size_t read(std::span<std::byte> out) {
    size_t count = std::min<uint64_t>(out.size(), bytes_left());
    if (count > 0 && bytes_.is_remote()) count = std::min<uint64_t>(count, fetch_ahead(count) - position_);
    bytes_.read_into(position_, out.first(count));
    position_ += count;
    bytes_in_order_ += count;
    return count;
  }

 private:
  struct Piece {
    uint64_t end;
    Lease lease;
  };

  /// Keeps several times as much in flight as has been read, so that a look at the start costs little, and a whole pass
  /// soon waits for nothing. Returns the end of the piece that holds position_.
  uint64_t fetch_ahead(uint64_t wanted) {
    constexpr uint64_t kMostPieceBytes = 4 * kMiB;
    constexpr uint64_t kGrowth = 8;
    while (!pieces_.empty() && pieces_.front().end <= position_) pieces_.pop_front();
    const uint64_t horizon = std::min(bytes_.size(), position_ + wanted + kGrowth * bytes_in_order_);
    const uint64_t piece_bytes = std::min(std::max(wanted, bytes_in_order_), kMostPieceBytes);
    uint64_t begin = pieces_.empty() ? position_ : pieces_.back().end;
    while (begin < horizon && (pieces_.empty() || fetcher_.has_room())) {
      const Extent extent{begin, std::min(piece_bytes, bytes_.size() - begin)};
      pieces_.push_back({extent.end(), fetcher_.fetch(bytes_, {extent})});
      begin = extent.end();
    }
    return pieces_.front().end;
  }

  FileBytes bytes_;
  Fetcher fetcher_;
  std::deque<Piece> pieces_;
  uint64_t position_ = 0;
  uint64_t bytes_in_order_ = 0;  // Read since the last skip.
};

TextStream::TextStream(const FileBytes& bytes, const std::string& encoding, uint64_t memory_limit)
    : file_(std::make_shared<FileReader>(bytes, memory_limit)) {
  // The most that zstd's own levels use. Only its option --long asks for more.
  constexpr uint64_t kUsualHistory = 128 * kMiB;
  const ReadSome stored = [file = file_](std::span<std::byte> out) { return file->read(out); };
  const Buffer head = bytes.read(0, std::min<uint64_t>(bytes.size(), sizeof(uint32_t)));
  if (starts_gzip(head.span())) decoded_ = gzip_decoder(stored);
  if (starts_zstd(head.span())) {
    decoded_ = zstd_decoder(stored, memory_limit == 0 ? UINT64_MAX : std::max(memory_limit, kUsualHistory));
  }
  if (!encoding.empty()) decoded_ = charset_decoder(decoded_ ? decoded_ : stored, encoding);
}

bool TextStream::read_up_to(size_t size, Vector<char>& text) {
  const size_t reachable = decoded_ ? size : std::min<uint64_t>(size, text.size() + file_->bytes_left());
  text.reserve(reachable);
  while (text.size() < reachable) {
    const auto room = std::as_writable_bytes(std::span(text.end(), reachable - text.size()));
    const size_t count = decoded_ ? decoded_(room) : file_->read(room);
    if (count == 0) return false;
    text.resize(text.size() + count);
    position_ += count;
  }
  return text.size() >= size;
}

void TextStream::skip_to(uint64_t position) {
  if (!decoded_) {
    position_ = position;
    return file_->skip_to(position);
  }
  for (Vector<char> skipped; position_ < position; skipped.clear()) {
    if (!read_up_to(std::min(position - position_, 256 * kKiB), skipped)) return;
  }
}

uint64_t TextStream::file_position() const { return file_->position(); }

}  // namespace tailrace
