// Finds the type of a column, by ruling out readings until only those are left that suit every cell.
//
// Profiles of blocks merge into that of a file. Those of files merge too, once each has been settled on a spelling.
#pragma once

#include <optional>
#include <string>

#include "import/cell_rules.h"
#include "import/numbers.h"
#include "values/calendar.h"

namespace tailrace {

/// "true" or "false" in any case.
std::optional<bool> read_boolean(std::string_view text);

class CellProfile {
 public:
  /// A cell whose value depends on a spelling that its column does not prove.
  struct Doubt {
    std::string text;
    size_t position = 0;  ///< In its block.
    uint64_t line = 0;    ///< Is filled in by whoever has the block.
  };

  /// For cells of CSV, which may be anything.
  explicit CellProfile(const CellRules& rules);

  /// For JSON, where numbers and booleans are what they seem, and a string is text unless it suits a `date_format`.
  static CellProfile of_json_literals(const CellRules& rules);
  static CellProfile of_json_strings(const CellRules& rules);

  void add(const CellText& source, Cell cell, const CellRules& rules);

  /// For a cell that is not null, trimmed.
  void add_value(std::string_view text, size_t position, const CellRules& rules);

  /// `later` is of cells that come after these.
  void merge(const CellProfile& later);

  bool has_values() const { return has_values_; }

  /// Whether there are values, all of which can be read as something other than text, if only as codes like "007".
  bool has_typed_values() const { return has_values_ && readings_ != 0; }

  /// Whether the column is text, whatever cells may follow.
  bool is_text() const { return readings_ == 0 || (!may_be(~kNumber) && numbers_.has_code()); }

  /// Whether a number that a double would change could still make a difference.
  bool may_fit_double() const { return numbers_.fits_double(); }

  /// The mark and the order that alone suit the cells, where one does.
  Spelling required() const;

  /// What of that is evidence for other columns too.
  Spelling evidence(const CellRules& rules) const;

  std::optional<Doubt>& doubt() { return doubt_; }
  const std::optional<Doubt>& doubt() const { return doubt_; }

  /// Whether the values are numbers like "1,10", with no sign that they are not lists.
  bool may_be_lists(const CellRules& rules) const;

  /// Whether every value that has a comma is like "101,102", which may as well be two numbers as one.
  bool may_be_id_lists() const { return has_id_lists_ && !has_other_marks_; }

  /// Whether there are cells like "3.645.000" or "25.03.2026", which are usual where a point sets thousands apart.
  bool hints_at_decimal_commas() const;

  bool may_be_numbers() const { return may_be(kNumber); }
  bool may_be_dates() const { return may_be(kDate); }
  bool may_have_short_years() const { return has_values_ && may_be(kShortYear); }

  /// The profile as if the cells had been respelt, so that it merges with those of files that spell otherwise.
  /// `others` is what the columns around it have shown.
  CellProfile settled(const Spelling& spelling, const Spelling& others) const;

  /// The first type that holds every value of a settled profile.
  TypePtr type() const;

  /// The reading that the cells would get if there were no others.
  ColumnReading guess() const;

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

  explicit CellProfile(unsigned readings) : readings_(readings) {}

  bool may_be(unsigned readings) const { return (readings_ & readings) != 0; }
  void keep_if(bool suits, unsigned reading) { readings_ &= suits ? ~0U : ~reading; }
  bool add_number(std::string_view text, const CellRules& rules);
  bool add_date(std::string_view text, const CellRules& rules);
  void add_time(std::string_view text);
  void note_doubt(const Doubt& doubt);
  TypePtr typed() const;

  unsigned readings_;
  bool has_cells_ = false;   // That would not be null as text.
  bool has_values_ = false;  // That are null in no type.

  SeenNumbers numbers_;  // Those that have no mark, and once settled all.
  SeenNumbers with_point_;
  SeenNumbers with_comma_;
  bool is_surely_number_ = false;  // Otherwise "Nan" alone is somebody's name.
  bool is_no_list_ = false;        // Has a number like "1,05" or "1.234,5".
  bool has_negative_zero_ = false;
  bool has_spaces_ = false;  // Between thousands. Without any fraction, "912 345 678" is more likely a phone number.

  // What the numbers with points or commas may be instead.
  bool has_addresses_ = false;
  bool has_id_lists_ = false;
  bool has_other_marks_ = false;

  bool has_dotted_dates_ = false;

  bool has_time_ = false;  // For a time of day alone: with seconds, unlike a score.
  bool has_offset_ = false;
  bool lacks_offset_ = false;
  bool exceeds_nanoseconds_ = false;  // Has a year that 64 bits of nanoseconds cannot reach.
  unsigned fraction_digits_ = 0;

  std::optional<Doubt> doubt_;
};

/// Whether 64 bits of nanoseconds cannot reach the second.
inline bool exceeds_nanoseconds(int64_t seconds) { return std::abs(seconds) >= INT64_MAX / kNanosPerSecond; }

}  // namespace tailrace
