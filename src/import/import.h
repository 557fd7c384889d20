// Parquet, CSV and JSON as inputs. Each can be scanned any number of times, in bounded memory.
//
// Text may be compressed with gzip or Zstandard. Opening it reads all of it once, to count its rows and to find types
// that hold every value. A request on `stop` ends that with kCancelled.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "arrow/ipc_input.h"
#include "base/error.h"
#include "import/parquet_reader.h"
#include "scan/input.h"

namespace tailrace {

/// Top-level columns of text that are read as these types instead of inferred ones, so that `00501` can be a number
/// and `12` can be text. Names that the file lacks are ignored, since another file of the same table may have them.
using ColumnTypes = std::vector<std::pair<std::string, TypePtr>>;

/// What is absent or empty is found from the text.
struct CsvOptions {
  ColumnTypes types;
  std::optional<char> delimiter;
  std::optional<bool> header;
  /// Lines before the header, or before the data if there is none.
  std::optional<uint64_t> skip_rows;
  /// Cells that are null in any column, in place of the usual ones.
  std::optional<std::vector<std::string>> null_values;
  /// '.' or ','.
  std::optional<char> decimal;
  /// As for strptime, such as "%d/%m/%Y".
  std::string date_format;
  /// A name that iconv knows; empty means UTF-8.
  std::string encoding;
};

InputPtr open_csv(const FileBytes& bytes, const CsvOptions& options = {}, const std::stop_token& stop = {});

/// Takes one array of objects, or objects one after another as in NDJSON.
InputPtr open_json(const FileBytes& bytes, const ColumnTypes& types = {}, const std::stop_token& stop = {});

InputPtr open_parquet(const FileBytes& bytes, const OpenParquet& open);

enum class TextFormat { kCsv, kJson, kNdjson };

/// What the bytes hold, judging by their start once decompressed; nothing if that is no text.
std::optional<TextFormat> detect_text(const FileBytes& bytes);

/// Copies an input that can be read only once, such as a pipe, to a nameless temporary file.
FileBytes spool(const ReadSome& read, const std::string& name, const std::stop_token& stop);

/// For long work that comes before any query, and so has no Scheduler to ask.
inline void check_not_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) fail(ErrorCode::kCancelled, "reading the input was cancelled");
}

}  // namespace tailrace
