// Tables and their rows as text, for a front end to show to people.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/file.h"

namespace tailrace {

struct TableLabel {
  /// Stands for the table in messages.
  std::string name;
  /// Empty for a table of many files, and for an Arrow C stream.
  std::string_view format;
  /// Of a single file that can be read at any offset.
  std::optional<uint64_t> bytes;
  /// False for a stream, whose rows are gone once they have been looked at.
  bool can_be_read_again = false;
};

TableLabel label_of(const File& file);

struct ColumnLabel {
  std::string name;
  /// As pyarrow prints it.
  std::string type;
  bool nullable = true;
  bool is_number = false;
  /// Whether the start of a value is still true of it, as with text and nested values but not with numbers or times.
  bool can_be_cut = false;
};

std::vector<ColumnLabel> column_labels(const File& file);
std::vector<ColumnLabel> column_labels(const Scan& scan);

/// One run of a scan, of which only the values that are asked for are decoded. Used by one thread at a time.
class RowTexts {
 public:
  explicit RowTexts(const Scan& scan);
  RowTexts(const RowTexts&) = delete;
  RowTexts& operator=(const RowTexts&) = delete;
  ~RowTexts();

  /// Moves on to the next rows, at most `most_rows` of them, and returns how many they are. That is 0 only at the end.
  uint64_t advance(uint64_t most_rows);

  /// Those rows' values of a column, as CSV spells them but never quoted, and nothing for a null. Text is exact, so it
  /// may hold control characters.
  std::vector<std::optional<std::string>> values(size_t column) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tailrace
