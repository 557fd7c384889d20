// Making any text a JSON string or a CSV field.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/printer.h"

namespace tailrace::text {

// For names and other single strings. Both throw kInvalidArgument unless the text is UTF-8.
std::string json_string(std::string_view text);
std::string csv_field(std::string_view text, const Style& style);

/// The text before each field's value in a JSON object, and then that after the last.
std::vector<std::string> text_of_object(std::span<const Field> fields);

/// Quotes blocks of cells. The result lasts until the next call.
class Quoter {
 public:
  /// `all` covers every cell, so that one pass over it can show, as it mostly does, that none needs any work.
  Cells to_json(std::span<Cell> cells, Cell all);
  Cells to_csv(std::span<Cell> cells, Cell all, const Style& style);

  /// For cells that lie anywhere.
  Cells to_csv(Cells cells, const Style& style);

 private:
  Cells guard(Cells cells);

  Vector<char> guarded_;
  Vector<char> quoted_;
};

}  // namespace tailrace::text
