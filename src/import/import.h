// CSV and JSON as inputs, which can be scanned any number of times. The text may be compressed with gzip or Zstandard.
//
// Opening it is a survey, which reads all of it to count its rows and to find types that hold every value.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file_bytes.h"
#include "run/scheduler.h"
#include "scan/input.h"

namespace tailrace {

/// Top-level columns of text that are read as these types instead of inferred ones, so that `00501` can be a number
/// and `12` can be text. Names that the file lacks are ignored, since another file of the same table may have them.
using ColumnTypes = std::vector<std::pair<std::string, TypePtr>>;

/// What is absent or empty is found from the text.
struct TextOptions {
  ColumnTypes types;
  /// If present, a file gives only those of these columns that it has, in their types but nullable.
  std::optional<Field> schema;
  /// As for strptime, such as "%d/%m/%Y".
  std::string date_format;
  /// Leaves out, and tells of, rows that are malformed or have a value that its given type cannot hold.
  bool skips_bad_rows = false;
  /// A name that iconv knows; empty means UTF-8.
  std::string encoding;

  // The rest are for CSV alone.
  std::optional<char> delimiter;
  /// One character, or none if quotes are text like any other.
  std::optional<std::string> quote;
  std::optional<char> escape;
  /// What the lines that are no rows start with.
  std::string comment;
  std::optional<bool> header;
  /// Lines before the header, or before the data if there is none.
  std::optional<uint64_t> skip_rows;
  /// Cells that are null in any column, in place of the usual ones.
  std::optional<std::vector<std::string>> null_values;
  /// '.' or ','.
  std::optional<char> decimal;
};

/// Either kind of JSON is read as one array of objects or as objects one after another, whichever it is.
enum class TextFormat { kCsv, kJson, kNdjson };

/// The text files of one table. They are all surveyed before any type, decimal mark or order of dates is settled.
class TextFiles {
 public:
  /// Throws kInvalidArgument for a wrong option.
  explicit TextFiles(TextOptions options);
  ~TextFiles();

  /// Reads all of a file, whose `place` orders it among the table's. It does not keep `bytes`.
  /// Threads may call it at once, each with a scheduler of its own.
  void survey(const FileBytes& bytes, TextFormat format, size_t place, Scheduler& scheduler);

  /// Is called once, after the last survey, and tells `run` of what was passed over. A column that has no values in the
  /// text takes its type from `other_schemas`, those of the table's other files.
  void settle(Run& run, std::span<const Field> other_schemas);

  bool is_settled() const;

  /// A surveyed file's own columns, in the settled types. These read nothing, and any thread may call them.
  const Field& schema(size_t place) const;
  uint64_t rows(size_t place) const;
  InputPtr open(const FileBytes& bytes, size_t place) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A file that is a table by itself.
InputPtr open_text(const FileBytes& bytes, TextFormat format, const TextOptions& options, Scheduler& scheduler);

/// What the bytes hold, judging by their start once decompressed; nothing if that is no text.
std::optional<TextFormat> detect_text(const FileBytes& bytes);
std::optional<TextFormat> detect_decoded_text(std::string_view text);

}  // namespace tailrace
