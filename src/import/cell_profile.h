// Finds the type of a column of CSV, by ruling out readings until only those are left that suit every cell.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ascii.h"
#include "import/csv_splitter.h"
#include "import/import.h"
#include "import/numbers.h"
#include "import/parsed_column.h"

namespace tailrace {

/// Which cells are null.
class NullCells {
 public:
  explicit NullCells(const CsvOptions& options) : listed_(options.null_values) {}

  /// Whether the cell is null even in a column of text.
  bool is_null_as_text(const Cell& cell) const {
    return cell.text.empty() ? !cell.quoted : listed_ && is_listed(cell.text);
  }

  /// Whether a cell's text, once trimmed, is null in a column of any other type.
  bool is_null_as_value(std::string_view text) const {
    if (text.empty()) return true;
    return listed_ ? is_listed(text) : !ascii::is_digit(text.front()) && is_usual(text);
  }

  /// Whether the user has said that empty cells are null, and so that a row of them is a row.
  bool lists_empty() const { return listed_ && is_listed(""); }

 private:
  bool is_listed(std::string_view text) const;
  static bool is_usual(std::string_view text);

  std::optional<std::vector<std::string>> listed_;
};

/// What is known of a whole file, which settles what one column leaves open.
struct Conventions {
  std::optional<char> decimal_mark;
  std::optional<DateOrder> date_order;
};

struct ColumnReading {
  TypePtr type;
  Spelling spelling;
};

class CellProfile {
 public:
  /// `options` must outlive it.
  explicit CellProfile(const CsvOptions& options);

  /// Whether nothing but text is left, so that further cells change nothing.
  bool is_text() const { return readings_ == 0; }

  /// Whether there are values, all of which can be read as something other than text.
  bool has_typed_values() const { return has_values_ && !is_text(); }

  /// Returns true for the first cell that two readings give different values, whose place note_doubt() wants.
  bool add(const Cell& cell, const NullCells& nulls);
  void note_doubt(std::string place) { doubt_place_ = std::move(place); }

  /// What the column proves about its file.
  Conventions evidence() const;

  /// `wanted` is null unless the user gave a type. Throws kInvalidArgument if the values are still in doubt.
  ColumnReading decide(std::string_view name, const TypePtr& wanted, const Conventions& file) const;

 private:
  enum Reading : unsigned {
    kBoolean = 1,
    kPointNumber = 2,
    kCommaNumber = 4,
    kDayFirst = 8,
    kMonthFirst = 16,
    kShortYear = 32,
    kTime = 64,
    kNumber = kPointNumber | kCommaNumber,
    kDate = kDayFirst | kMonthFirst,
  };

  bool may_be(unsigned readings) const { return (readings_ & readings) != 0; }
  void keep_if(bool suits, unsigned reading) { readings_ &= suits ? ~0U : ~reading; }
  bool add_number(std::string_view text);
  bool add_date(std::string_view text);
  void add_time(std::string_view text);
  TypePtr infer(char mark, const Conventions& file) const;
  [[noreturn]] void fail_in_doubt(std::string_view name, std::string_view problem) const;

  const CsvOptions* options_;
  unsigned readings_;
  bool has_cells_ = false;   // That would not be null as text.
  bool has_values_ = false;  // That are null in no type.

  SeenNumbers integers_;  // Those that both marks read alike.
  SeenNumbers with_point_;
  SeenNumbers with_comma_;

  bool has_time_ = false;  // For a time of day alone: with seconds, unlike a score.
  bool has_offset_ = false;
  bool lacks_offset_ = false;
  bool exceeds_nanoseconds_ = false;  // Has a year that 64 bits of nanoseconds cannot reach.
  unsigned fraction_digits_ = 0;

  std::string doubt_;
  std::string doubt_place_;
  std::string scratch_;
};

}  // namespace tailrace
