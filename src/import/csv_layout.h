// Finds a table in the start of a CSV file: its dialect, the title above it, and its header.
#pragma once

#include <string>
#include <vector>

#include "import/cell_rules.h"
#include "import/csv_splitter.h"
#include "import/text_file.h"

namespace tailrace {

struct CsvLayout {
  CsvDialect dialect;

  /// One for each field of a row, trimmed. Those that the header leaves open are empty.
  std::vector<std::string> names;

  /// A row may lack only nameless fields at the end, which delimiters after the last name make.
  size_t required_fields = 0;

  /// Whether the options or the first rows have shown what quotes mean. If not, a later line may.
  bool is_quoting_known = true;

  /// Whether the first row has a quoted cell, which a stray quote is unlikely to make.
  bool has_quoted_names = false;

  PassedOver title;
};

/// Passes all that comes before the first row of data. Throws kInvalidArgument where only an option can tell.
CsvLayout read_csv_layout(TextReader& reader, const TextOptions& options, const CellRules& rules,
                          std::string_view file_name);

}  // namespace tailrace
