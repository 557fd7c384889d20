// From the lazy arrays of a batch to rows of text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scan/input.h"
#include "text/row_joiner.h"

namespace tailrace::text {

/// What the text of a row consists of.
struct RowLayout {
  struct Value {
    size_t column;
    Field field;
    Style style;
  };

  /// Starts a layout whose rows all come after `separator`, except the first.
  explicit RowLayout(const std::string& separator = {}) : fixed{separator}, separator_size(separator.size()) {}

  void add_text(std::string_view text) { fixed.back() += text; }
  void add_value(const Field& schema, size_t column, const Style& style);

  /// The text before each value, and then that after the last.
  std::vector<std::string> fixed;
  std::vector<Value> values;
  size_t separator_size;
};

/// Prints the rows of a lazy array, by way of its dictionary where it has one: each entry is then printed once.
class ArrayPrinter {
 public:
  /// Others may use `printer` too, once they are done with the cells of this one's print().
  ArrayPrinter(const Field& field, const Style& style, std::shared_ptr<Printer> printer);

  /// Decodes rows, which print() numbers from 0.
  void load(const Array& array, const Selection& rows);
  Cells print(RowRange block);

  /// Lets go of what has been loaded, but not of a dictionary's text.
  void unload();

 private:
  struct PrintedDictionary {
    uint64_t id = 0;
    uint64_t rows_seen = 0;
    JoinedCells text{""};
    Vector<Cell> entries;  // Empty until they have been printed.
  };

  bool use_dictionary(const Dictionary& dictionary, uint64_t rows);
  Cells look_up(RowRange block);

  const Field& field_;
  Cell null_;
  std::shared_ptr<Printer> printer_;
  Column column_;
  std::optional<Coded> coded_;
  std::unique_ptr<PrintedDictionary> dictionary_;
  Vector<Cell> cells_;
};

/// Prints rows in a layout, which must outlive it. It keeps buffers between calls, so each thread needs its own.
class RowPrinter {
 public:
  explicit RowPrinter(const RowLayout& layout);

  /// Every row comes after its separator. `first_row` is the number in the output of the first, for errors.
  void append(const Batch& batch, RowRange rows, uint64_t first_row, Vector<char>& out);

 private:
  /// Neighbouring values, which are decoded and joined together. A wide row has several groups, which take turns, so
  /// that the cells in use stay in the cache however many columns there are.
  struct Group {
    size_t begin;
    size_t end;
    RowJoiner joiner;
  };

  /// Unless `ends` is null, it receives the size of `out` after each row.
  void append_group(Group& group, const Batch& batch, RowRange rows, uint64_t first_row, Vector<char>& out,
                    uint64_t* ends);
  std::shared_ptr<Printer> printer_for(size_t position) const;

  const RowLayout& layout_;
  std::vector<std::shared_ptr<Printer>> printers_;
  std::vector<ArrayPrinter> values_;
  std::vector<Group> groups_;

  // With several groups: the rows of the first, then those of the second and so on, and where each of them starts.
  Vector<char> parts_;
  Vector<uint64_t> part_starts_;
};

}  // namespace tailrace::text
