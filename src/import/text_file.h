// The two passes over a file that CSV and JSON share.
//
// The first, a survey, cuts the text into blocks of whole records, and parses them on all threads to learn what their
// cells allow. It keeps the arrays that it has made, as far as memory permits. Once the types are settled, a scan takes
// those that were guessed right, and parses the text again only for the rest.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "import/column_parser.h"
#include "import/text_reader.h"
#include "run/scheduler.h"
#include "scan/input.h"

namespace tailrace {

/// Lines that were left out for one reason.
struct PassedOver {
  uint64_t count = 0;
  uint64_t first_line = 0;

  void add(const PassedOver& more);
};

struct PassedLines {
  PassedOver title;
  PassedOver bare_rows;
  PassedOver bad_rows;
};

/// What the surveys of one table share.
struct SurveyPlan {
  const TextOptions& options;
  std::shared_ptr<const GivenTypes> given;
  Scheduler& scheduler;
  std::atomic<uint64_t>& kept_bytes;
};

/// What the survey has made of one column of one block.
struct KeptColumn {
  uint32_t source;  ///< Its number among those that the format has found.
  GuessedColumn guess;
};

struct SurveyedBlock {
  uint64_t rows = 0;
  std::vector<KeptColumn> columns;  ///< Those that are not among them are null in every row.
};

struct TextColumn {
  std::string name;
  uint32_t source;
  ColumnReading reading;
};

/// A block that has been cut into cells for a scan. Thread-safe.
class SplitBlock {
 public:
  virtual ~SplitBlock() = default;

  virtual uint64_t rows() const = 0;
  virtual ArrayPtr parse(const TextColumn& column) const = 0;
};

/// One surveyed file. It holds no descriptor. Once its columns are set, it is thread-safe.
class TextFile : public std::enable_shared_from_this<TextFile> {
 public:
  virtual ~TextFile() = default;

  const std::string& name() const { return name_; }
  const PassedLines& passed_lines() const { return passed_lines_; }
  const std::vector<TextColumn>& columns() const { return columns_; }
  const Field& schema() const { return schema_; }
  uint64_t rows() const { return rows_; }
  void set_columns(std::vector<TextColumn> columns);

  /// Reads nothing.
  InputPtr open(const FileBytes& bytes) const;

 protected:
  TextFile(const FileBytes& bytes, std::string encoding, const SurveyPlan& plan);

  /// Goes through the rest of the text. Blocks are made to hold some hundreds of records of `record_bytes`.
  void survey(TextReader& reader, size_t record_bytes, const SurveyPlan& plan);

  uint64_t text_bytes() const { return blocks_.back().place.offset + blocks_.back().place.bytes; }
  PassedLines& note_passed() { return passed_lines_; }

 private:
  class Pass;

  struct Block {
    BlockPlace place;
    uint64_t rows;
    bool is_kept;
    // By source. A scan takes each array away, so that memory is soon free again.
    mutable std::vector<KeptColumn> kept;
  };

  /// Where the last whole record ends in a text that starts with one; 0 if none does.
  virtual size_t find_cut(std::string_view text) const = 0;

  /// Runs on any thread. What it returns runs in the blocks' order, and merges the findings into the file's.
  virtual std::function<SurveyedBlock()> survey_block(const TextBlock& block, bool wants_arrays) = 0;

  /// The result refers to the block.
  virtual std::unique_ptr<SplitBlock> split(const TextBlock& block) const = 0;

  void add_block(const BlockPlace& place, SurveyedBlock surveyed, bool is_kept, const SurveyPlan& plan);
  ArrayPtr take_kept(const Block& block, const TextColumn& column) const;

  std::string name_;
  std::string encoding_;
  uint64_t memory_limit_;
  uint64_t file_bytes_;
  size_t head_hash_;
  PassedLines passed_lines_;
  std::vector<Block> blocks_;
  uint64_t rows_ = 0;
  std::vector<TextColumn> columns_;
  Field schema_;
  mutable std::mutex taking_;
};

/// Throws what it is told of, with the cell's line in front.
OnBadCell refuse_bad_cells(const TextBlock& block);

/// Finds the types that the columns of a table have in files of other formats, for those that have no values in text.
class TypeHints {
 public:
  void add(const std::string& column, const TypePtr& type);

  /// Null if there is none.
  const Type* find(const std::string& column) const;

 private:
  std::unordered_map<std::string, TypePtr> types_;
};

}  // namespace tailrace
