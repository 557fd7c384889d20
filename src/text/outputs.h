// The text formats. Each function throws for a schema or an option that it cannot serve, before the first byte.
#pragma once

#include <memory>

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
  bool spreadsheet = false;  ///< Adds a byte order mark, and a `'` before text that would be run as a formula.
};

std::unique_ptr<Output> csv_output(const Field& schema, const CsvOutputOptions& options, Sink& sink,
                                   Scheduler& scheduler);

}  // namespace tailrace
