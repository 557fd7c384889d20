// Cuts a stream of text into blocks of whole records, which any thread can then parse.
#pragma once

#include <string>
#include <string_view>

#include "import/text_stream.h"
#include "run/run.h"

namespace tailrace {

/// Where a block lies in its file's text.
struct BlockPlace {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t first_line = 1;
  uint64_t line_ends = 0;
  bool is_first = false;
  bool is_last = false;
};

/// Whole records. kSlackBytes of zeros follow them, so that parsers can load whole words.
class TextBlock {
 public:
  TextBlock(Vector<char> text, const BlockPlace& place);

  std::string_view text() const { return text_of(text_.bytes()); }
  const BlockPlace& place() const { return place_; }

  /// It counts lines, so it is for messages only.
  uint64_t line_of(size_t position) const;

  /// Throws kCorrupt, naming the line, unless the text is UTF-8.
  void check_utf8() const;

 private:
  Vector<char> text_;
  BlockPlace place_;
};

/// Finds the lines of many positions in a block, by counting only from one to the next.
class LineCounter {
 public:
  explicit LineCounter(const TextBlock& block) : text_(block.text()), line_(block.place().first_line) {}

  uint64_t line_of(size_t position);

 private:
  std::string_view text_;
  size_t position_ = 0;
  uint64_t line_;
};

class TextReader {
 public:
  /// Reads the start of the text, and passes over a byte order mark.
  TextReader(const FileBytes& bytes, const std::string& encoding, const Run& run);

  /// What has been read but not yet passed. It may end within a record, but not within a character or a CRLF.
  std::string_view text() const;

  /// Whether text() reaches the end of the file.
  bool is_last() const { return is_last_; }

  uint64_t line_of(size_t position) const;
  uint64_t file_position() const { return stream_.file_position(); }

  /// Reads on until text() has about `size` bytes.
  void fill(size_t size);

  /// Doubles text(), in which no record ends. Throws kLimit once a record is too long.
  void widen();

  /// Throws as TextBlock::check_utf8() does.
  void check_utf8() const;

  /// Passes over the first `bytes` of text(), and reads as many more.
  void skip(size_t bytes);

  /// Passes the first `bytes` of text() as a block.
  TextBlock take(size_t bytes);

 private:
  const Run& run_;
  TextStream stream_;
  Vector<char> buffer_;
  uint64_t offset_ = 0;
  uint64_t first_line_ = 1;
  bool is_last_ = false;
  bool has_given_block_ = false;
};

/// The size of a block, unless its records are long.
constexpr size_t kUsualBlockBytes = kMiB;

/// Just past the end of the line that holds `position`, or the size of the text.
size_t next_line(std::string_view text, size_t position);

}  // namespace tailrace
