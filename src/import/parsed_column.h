// Turning the texts of a column into its values.
#pragma once

#include <string>
#include <string_view>

#include "array/array.h"
#include "import/dates.h"
#include "import/import.h"

namespace tailrace {

/// How a column spells its values.
struct Spelling {
  char decimal_mark = '.';
  DateOrder date_order = DateOrder::kDayFirst;
  std::string date_format;
};

/// "true" or "false" in any case.
std::optional<bool> read_boolean(std::string_view text);

/// The type that `types` gives a column; null if none. Throws kInvalidArgument for one that has no spelling as text.
TypePtr given_type(const ColumnTypes& types, std::string_view column);

/// Gathers values, given as text, into an array of a type without children.
class ParsedColumn {
 public:
  /// The type is nullable, and one that given_type() accepts.
  ParsedColumn(TypePtr type, Spelling spelling, uint64_t expected_rows);

  const TypePtr& type() const { return type_; }
  uint64_t size() const { return size_; }

  /// Whether the values are the text itself.
  bool holds_text() const { return reading_ == Reading::kText; }

  /// Returns false, and is of no further use, if the type cannot hold the value exactly. Only floats are rounded.
  bool append(std::string_view text);

  void append_nulls(uint64_t count);

  ArrayPtr finish();

 private:
  enum class Reading { kNothing, kText, kBoolean, kInt64, kExactNumber, kFloat, kDate, kTime };

  static Reading reading_of(const Type& type);
  bool append_boolean(std::string_view text);
  bool append_exact_number(std::string_view text);
  bool append_float(std::string_view text);
  bool append_ticks(int64_t seconds, int64_t nanoseconds);
  template <class T>
  bool push(const T& value);

  TypePtr type_;
  Spelling spelling_;
  Reading reading_;
  unsigned width_;  // Of what values_ holds for each row.
  uint64_t size_ = 0;
  Vector<std::byte> values_;  // For text, the offsets.
  Vector<char> text_;
  Bitmap validity_;  // Reaches as far as the last null.
  std::string scratch_;
};

/// A boolean array over the first `size` bits, of which those past the end of `validity` are set; null if all are.
ArrayPtr validity_array(Bitmap validity, uint64_t size);

/// An array over unsigned 32-bit offsets.
ArrayPtr offsets_array(Buffer offsets);

/// For text that comes with no Spelling. Throws kInvalidArgument if its value as `type` would depend on one.
void check_unambiguous(std::string_view text, std::string_view column, const Type& type);

/// Throws kInvalidArgument: a column's text is no value of the type that `types` gives it.
[[noreturn]] void fail_unreadable(std::string_view text, std::string_view column, const Type& type);

}  // namespace tailrace
