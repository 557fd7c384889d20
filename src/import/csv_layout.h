// Finds a table in the start of a CSV file: its delimiter, the title above it, and its header.
#pragma once

#include <string>
#include <vector>

#include "import/csv_splitter.h"
#include "import/import.h"
#include "import/text_blocks.h"

namespace tailrace {

struct CsvLayout {
  CsvDialect dialect;

  /// One for each field of a row, trimmed. Those that the header leaves open are empty.
  std::vector<std::string> names;

  /// A row may lack only the nameless fields at the end, which a delimiter after the last name makes.
  size_t required_fields = 0;
};

/// Passes all that comes before the first row of data. Throws kInvalidArgument where only an option can tell.
CsvLayout read_csv_layout(TextSurvey& survey, const CsvOptions& options);

}  // namespace tailrace
