// What the options say of single cells, and how a column spells its values.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/ascii.h"
#include "import/cells.h"
#include "import/dates.h"
#include "import/import.h"

namespace tailrace {

/// Either is absent where nothing has settled it, or where no cell depends on it.
struct Spelling {
  std::optional<char> decimal_mark;
  std::optional<DateOrder> date_order;
};

struct ColumnReading {
  TypePtr type;
  Spelling spelling;
};

/// The same for all the cells of a file.
struct CellRules {
  /// Absent means the usual words, which are null only among values that are not text.
  std::optional<std::vector<std::string>> null_values;
  std::optional<char> decimal;
  std::string date_format;

  /// Whether a column of no given type may be taken for the seconds that a `date_format` of "%s" speaks of.
  bool infers_epochs = false;

  /// What a mark is likely to mean depends on what lies between cells.
  char delimiter = ',';

  /// Whether the cell is null even in a column of text.
  bool is_null_as_text(const CellText& source, Cell cell) const {
    return cell.size == 0 ? !source.is_quoted(cell) : is_listed(source.raw(cell));
  }

  /// Whether a cell's text, once trimmed, is null in a column of any other type.
  bool is_null_as_value(std::string_view text) const {
    if (text.empty()) return true;
    return null_values ? is_listed(text) : !ascii::is_digit(text.front()) && is_usual_null(text);
  }

  bool lists_any() const { return null_values && !null_values->empty(); }
  bool lists_digits() const;
  bool is_listed(std::string_view text) const {
    return null_values && std::ranges::find(*null_values, text) != null_values->end();
  }

  static bool is_usual_null(std::string_view text);
};

/// The types that `types` or `schema` gives to columns, by name.
class GivenTypes {
 public:
  explicit GivenTypes(const TextOptions& options);

  /// Nullable at every level that can be; null if none is given.
  TypePtr find(const std::string& column) const;

  /// Whether columns and fields that have no type here are left out, as they are under a schema.
  bool is_complete() const { return is_complete_; }

  bool has_dates() const { return has_dates_; }

 private:
  void add(const std::string& column, const TypePtr& type);

  std::unordered_map<std::string, TypePtr> types_;
  bool is_complete_;
  bool has_dates_ = false;
};

/// Whether values of the type are spelt as JSON's arrays and objects.
bool is_nested(const Type& type);

/// The type in its plain form, and nullable at every level but the keys of a map.
TypePtr nullable_throughout(const TypePtr& type);

}  // namespace tailrace
