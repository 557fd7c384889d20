// A file of text, whatever its compression and encoding, as a stream of UTF-8.
#pragma once

#include <string>

#include "arrow/ipc_input.h"
#include "base/file_bytes.h"

namespace tailrace {

/// Reads a file from its start, decompressing it if it is gzip or Zstandard, and converting it to UTF-8 if `encoding`
/// is not empty.
ReadSome open_text_stream(const FileBytes& bytes, const std::string& encoding);

/// Whether open_text_stream() gives the file's own bytes, so that read_plain() can start anywhere in the text.
bool is_plain_text(const FileBytes& bytes, const std::string& encoding);

/// Reads a file's own bytes, from `position` on.
ReadSome read_plain(const FileBytes& bytes, uint64_t position);

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Reads until `text` holds `size` bytes, and returns false if the stream ended first.
bool read_up_to(const ReadSome& read, size_t size, Vector<char>& text);

}  // namespace tailrace
