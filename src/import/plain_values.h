// The fast path for columns that programs wrote: plain digits, `true` and `false`, and ISO 8601.
#pragma once

#include "array/array.h"
#include "import/cell_profile.h"

namespace tailrace {

/// The cells as `type`, or null unless each is null or plainly spelt, with `mark` before any fraction.
///
/// If there is a `profile`, it learns all that it would from every cell. That costs little, because cells of one shape,
/// such as "12.50" and "31.75", all tell it the same, and so it is shown only the first of each.
ArrayPtr parse_plain(const Cells& cells, const TypePtr& type, char mark, const CellRules& rules, CellProfile* profile);

/// Every cell is a value of text, or null.
ArrayPtr parse_text(const Cells& cells, const TypePtr& type, const CellRules& rules);

/// Notes which of a column's rows are null, and costs nothing until one is.
class NullRows {
 public:
  explicit NullRows(uint64_t rows) : rows_(rows) {}

  void add(uint64_t row) {
    if (valid_.empty()) valid_.resize(rows_, true);
    valid_.set(row, false);
  }

  /// Adds the rows whose bits are set, among the 64 from `first` on, which is a multiple of that.
  void add_word(uint64_t first, uint64_t nulls) {
    if (nulls == 0) return;
    if (valid_.empty()) valid_.resize(rows_, true);
    valid_.words()[first / 64] &= ~nulls;
  }

  /// The validity that plain arrays take.
  ArrayPtr finish();

 private:
  uint64_t rows_;
  Bitmap valid_;
};

/// An array over a value for each row, which for booleans is a byte.
ArrayPtr values_array(const TypePtr& type, uint64_t rows, Buffer values, ArrayPtr validity);

ArrayPtr offsets_array(Vector<uint32_t> offsets);

}  // namespace tailrace
