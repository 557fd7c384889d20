#pragma once

#include <string>

#include "arrow/ipc_input.h"
#include "base/file_bytes.h"

namespace tailrace {

/// Reads a file from its start, decompressing it if it is gzip or Zstandard, and converting it to UTF-8 if `encoding`
/// is not empty.
ReadSome open_text_stream(const FileBytes& bytes, const std::string& encoding);

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Reads until `text` holds `size` bytes, and returns false if the stream ended first.
bool read_up_to(const ReadSome& read, size_t size, Vector<char>& text);

}  // namespace tailrace
