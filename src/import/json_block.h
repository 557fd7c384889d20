// A block of JSON: its rows, which are the objects of one array or objects one after another, as a tree of cells.
#pragma once

#include "import/json_columns.h"
#include "import/text_file.h"

namespace tailrace {

/// The same for all the blocks of a file.
struct JsonLayout {
  bool is_array = false;
  bool skips_bad_rows = false;
  std::shared_ptr<const GivenTypes> given;
  CellRules rules;
};

class JsonBlock {
 public:
  /// Throws kCorrupt for text that is no such rows, unless the layout skips it. Both must outlive this.
  JsonBlock(const TextBlock& block, const JsonLayout& layout);

  /// Its cells are the rows, and its fields the columns.
  const JsonNode& root() const { return root_; }
  JsonSource source() const { return {block_.text(), layout_.rules}; }
  const PassedOver& bad_rows() const { return bad_rows_; }

 private:
  /// What came last.
  enum class State { kSequence, kOutsideArray, kArrayOpened, kArrayItem, kArrayComma };

  struct Span {
    size_t begin;
    size_t end;
  };

  void parse();
  size_t add_row(JsonParser& parser, size_t position, std::vector<Span>& bad);
  State pass_punctuation(State state, size_t position) const;
  size_t end_of_bad_row(size_t position) const;
  void find_unreadable_rows();
  [[noreturn]] void fail_row(size_t row, const JsonProblem& problem) const;

  const TextBlock& block_;
  const JsonLayout& layout_;
  JsonNode root_;
  std::vector<Span> skipped_;  // In order.
  PassedOver bad_rows_;
};

/// Where the last whole row ends in a text that starts outside any; 0 if none does.
size_t find_last_json_row_end(std::string_view text, const JsonLayout& layout);

}  // namespace tailrace
