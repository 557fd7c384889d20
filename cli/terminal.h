// Text for people: safe to print, measured in the columns of a terminal, and with readable figures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace::cli {

/// The width of the terminal behind a descriptor, or 100 if it has none.
size_t terminal_width(int descriptor);

/// Writes all of `text` to standard output, or throws kIo.
void print(std::string_view text);

/// Writes to standard error. A failure there has nowhere to be told, and is passed over.
void print_notice(std::string_view text);

/// With escapes such as \n, \x1b and \u202e for whatever could move the cursor, reorder the line, or is not UTF-8.
std::string printable(std::string_view text);

/// The columns that printable text takes: two for most of CJK, and none for a combining mark.
size_t display_width(std::string_view text);

/// Printable text in at most `width` columns, ending in an ellipsis if it had to be cut.
std::string clipped(std::string_view text, size_t width);

enum class Align : uint8_t { kLeft, kRight };

/// Printable text in exactly `width` columns.
std::string fitted(std::string_view text, size_t width, Align align = Align::kLeft);

/// The width for a list of names or values. One that is very long does not count, lest all the others be padded to it.
size_t common_width(const std::vector<std::string>& texts);

/// Printable text in at least `width` columns.
std::string padded(std::string_view text, size_t width, Align align = Align::kLeft);

/// `width` columns, of which `share` (from 0 to 1) is filled.
std::string bar(double share, size_t width);

/// "1,234,567".
std::string with_commas(uint64_t count);

/// "1 row" or "1,200 rows".
std::string counted(uint64_t count, std::string_view noun);

/// "512 B" or "1.5 MiB".
std::string readable_bytes(uint64_t bytes);

/// "35 ms", "2.4 s" or "3 min 20 s".
std::string readable_seconds(double seconds);

}  // namespace tailrace::cli
