// Finding the bytes that give CSV and JSON their structure, 64 at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tailrace::kernels {

/// Sets bit i of `words` if `text[i]` is one of `wanted`. Writes whole words, whose bits past the end are clear.
void mark_bytes(std::string_view text, std::array<char, 5> wanted, uint64_t* words);

/// Like mark_bytes(), for the bytes that interrupt a string of JSON: quotes, backslashes and control characters.
void mark_json_string_stops(std::string_view text, uint64_t* words);

/// LF, CRLF and CR each count once.
uint64_t count_line_ends(std::string_view text);

/// How far find_csv_separators() has come in a text that starts with a record.
struct CsvScan {
  char delimiter;
  std::optional<char> quote;
  size_t position = 0;

  /// Whether each quote so far opens a cell, closes one, or is doubled within one. If not, the separators are wrong.
  bool is_regular = true;

  // What the byte before `position` is.
  bool in_quotes = false;
  bool after_separator = true;
  bool after_closing_quote = false;
  bool after_carriage_return = false;
};

/// Writes the positions of the delimiters and line ends outside quotes, of a CRLF only the first, in the next `bytes`
/// of `text`. Returns their number. `bytes` is a multiple of 64, and `out` has room for that many positions.
size_t find_csv_separators(std::string_view text, size_t bytes, CsvScan& scan, uint32_t* out);

/// Just past the closing braces of two outermost objects; 0 if none is closed.
struct JsonObjectEnds {
  size_t first = 0;
  size_t last = 0;
};

/// For JSON that starts outside any object. Only braces outside strings are looked at, and nothing is checked.
JsonObjectEnds find_json_object_ends(std::string_view text);

}  // namespace tailrace::kernels
