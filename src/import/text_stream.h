// A file of text, whatever its compression and encoding, as a stream of UTF-8.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/file_bytes.h"
#include "codecs/stream_decoders.h"

namespace tailrace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Used by one thread at a time. A remote file is fetched ahead, further the longer that it is read.
class TextStream {
 public:
  /// An empty `encoding` means UTF-8. `memory_limit`, unless 0, bounds what is fetched ahead and what zstd may hold.
  TextStream(const FileBytes& bytes, const std::string& encoding, uint64_t memory_limit);

  /// Appends to `text` until that holds `size` bytes, and returns false if the stream ended first.
  bool read_up_to(size_t size, Vector<char>& text);

  /// Moves on to a position in the text, or to its end. Only compressed or converted text has to be read for that.
  void skip_to(uint64_t position);

  /// How many of the file's own bytes have been taken.
  uint64_t file_position() const;

 private:
  class FileReader;

  std::shared_ptr<FileReader> file_;
  ReadSome decoded_;  // Empty if the file's bytes are the text.
  uint64_t position_ = 0;
};

}  // namespace tailrace
