// The one table of formats.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tailrace {

enum class FormatId : uint8_t {
  kVortex,
  kParquet,
  kArrow,
  kArrows,
  kJson,
  kNdjson,
  kCsv,
  kCubeDefault,
  kCubeCompact,
  kCubeColumnar,
};

struct Format {
  FormatId id;
  std::string_view name;
  /// Without their dots, the usual one first. The rest are empty.
  std::string_view extensions[3];
  /// Whether it may go to a terminal.
  bool is_text = false;
  /// Whether it is a kind of file, which can also be read and partitioned, rather than a response.
  bool is_file = true;
};

std::span<const Format> all_formats();

/// All their names, for messages.
std::string list_of_formats();

const Format& format_of(FormatId id);

/// Throws kInvalidArgument, naming the nearest.
const Format& format_named(std::string_view name);

/// The format that the extension of `path` stands for, in any letter case, or null.
const Format* format_by_extension(std::string_view path);

/// The format called `name` or, if that is empty, the one for the extension of `path`. Throws kInvalidArgument.
const Format& output_format(std::string_view name, std::string_view path);

}  // namespace tailrace
