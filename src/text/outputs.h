// The text formats. Each function throws for a schema or an option that it cannot serve, before the first byte.
#pragma once

#include <memory>
#include <optional>

#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"

namespace tailrace {

struct JsonOptions {
  bool lines = false;              ///< One object on each line, and not one array of them.
  bool quote_big_numbers = false;  ///< 64-bit integers and decimals are strings, which JavaScript does not round.
};

std::unique_ptr<Output> json_output(const Field& schema, const JsonOptions& options, Sink& sink, Scheduler& scheduler);

struct CsvOutputOptions {
  /// True adds a byte order mark, and a `'` before text that could be taken for a formula. False writes text exactly.
  /// Until one is chosen, text that a spreadsheet would run is an error.
  std::optional<bool> spreadsheet;
  char delimiter = ',';
  bool has_header = true;
};

std::unique_ptr<Output> csv_output(const Field& schema, const CsvOutputOptions& options, Sink& sink,
                                   Scheduler& scheduler);

}  // namespace tailrace
