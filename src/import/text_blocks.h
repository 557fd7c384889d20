// The two passes over text that CSV and JSON share.
//
// The first, a survey, goes through the text once, and cuts it into blocks of whole records while the format learns the
// types. A scan is the second: it reads those blocks again, and converts each on whichever thread first needs it.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "import/text_stream.h"
#include "scan/input.h"

namespace tailrace {

/// Whole records, in valid UTF-8.
struct TextBlock {
  std::string_view text;
  uint64_t first_line = 1;
  uint64_t rows = 0;

  /// Such as "line 12", for a byte of the text. It counts lines, so it is for messages only.
  std::string place_of(size_t position) const;
};

/// Gives an array of `block.rows` rows for each of the top-level `columns`. Any thread may call it.
using ConvertBlock = std::function<std::vector<ArrayPtr>(const TextBlock& block, std::span<const uint32_t> columns)>;

class TextSurvey {
 public:
  /// Reads the first window, and passes over a byte order mark. `advice` follows the complaint about invalid text.
  TextSurvey(FileBytes bytes, std::string encoding, std::string_view advice, std::stop_token stop);

  /// What has been read but not yet passed. Unlike a block, it may end within a record.
  const TextBlock& window() const { return window_; }

  /// Whether the window reaches the end of the text.
  bool is_last() const { return is_last_; }

  /// Passes the window's first `bytes`, which hold `rows` records, and reads on. Passing nothing widens the window.
  void pass(size_t bytes, uint64_t rows);

  /// The table that the passed records make.
  InputPtr finish(Field schema, ConvertBlock convert);

 private:
  struct Extent {
    size_t bytes;
    uint64_t first_line;
    uint64_t rows;
  };
  class Table;

  void fill(size_t size);

  FileBytes bytes_;
  std::string encoding_;
  std::string_view advice_;
  std::stop_token stop_;
  ReadSome read_;
  Vector<char> buffer_;
  TextBlock window_;  // All of the buffer but for an incomplete character at its end.
  bool is_last_ = false;
  std::vector<Extent> extents_;
};

/// For a second pass that finds other text than the first did.
[[noreturn]] void fail_text_changed();

}  // namespace tailrace
