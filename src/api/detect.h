// Telling an input's format.
#pragma once

#include <optional>
#include <string_view>

#include "api/formats.h"
#include "base/file_bytes.h"
#include "base/lazy.h"
#include "import/import.h"

namespace tailrace {

/// How many of an input's first bytes tell the binary formats apart.
constexpr uint64_t kHeadBytes = 64;

/// The start of a file, which is read once for all the formats to judge.
class FileHead {
 public:
  /// `bytes` must outlive it.
  explicit FileHead(const FileBytes& bytes);

  /// kHeadBytes of them, or all that there are.
  std::string_view first_bytes() const { return text_of(first_bytes_.span()); }

  /// Whether it begins as a binary file that has `magic` at both ends. One that is cut short counts too.
  bool has_magic(std::string_view magic) const;

  /// The kind of text that it holds once decompressed, or nothing if that is no text.
  std::optional<TextFormat> text() const;

 private:
  const FileBytes& bytes_;
  Buffer first_bytes_;
  Lazy<std::optional<TextFormat>> text_;
};

inline Likeness certain_if(bool is_so) { return is_so ? Likeness::kCertain : Likeness::kNone; }

/// The format that the extension of an input's name promises, looking through `.gz` and `.zst`, or null.
const Format* promised_format(std::string_view name);

/// The binary format whose magic bytes the input has, or null.
const Format* format_by_magic(const FileBytes& bytes);

/// The format of an input, from its content. Its name counts only where the content leaves doubt.
/// Throws kCorrupt if it is in none of the formats.
const Format& detect_format(const FileBytes& bytes);

}  // namespace tailrace
