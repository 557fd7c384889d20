// Tells a CSV file's title, header and rows apart, by the columns that hold numbers, dates or booleans further down.
#pragma once

#include "import/csv_sample.h"

namespace tailrace {

/// Where two answers are plausible, its functions throw kInvalidArgument and name the option that settles it.
class HeaderFinder {
 public:
  /// The sample has records. Both arguments must outlive this.
  HeaderFinder(const CsvSample& sample, const TextReader& reader) : sample_(sample), reader_(reader) {}

  /// Whether the delimiter, which the first line lacks, is better taken for a part of one column's values.
  bool is_one_column() const;

  /// The first record after any title.
  const SampleRecord& first_record() const;

  bool is_header(const SampleRecord& first) const;

 private:
  /// How a record's cells compare with the values in the typed columns below them.
  struct Look {
    size_t names = 0;              // Cells that are no such values.
    size_t nulls = 0;              // But for empty cells at the start, which lie above the index of a data frame.
    std::vector<size_t> values;    // The columns of those that are.
    std::vector<int64_t> numbers;  // Those of them that are integers.

    bool is_names() const { return names > 0; }
    bool is_data() const { return names == 0 && !values.empty(); }
  };

  Look look_of(const SampleRecord& record) const { return look_of(record, sample_.columns()); }
  Look look_of(const SampleRecord& record, std::span<const CellProfile> columns) const;
  const SampleRecord& first_by_shape() const;
  const SampleRecord* find_header_below_labels(const SampleRecord& first) const;
  bool is_value(Cell cell) const;
  const SampleRecord* find_table() const;
  void check_is_title(std::span<const SampleRecord> above, const SampleRecord& header) const;
  bool have_column_of_values(std::span<const SampleRecord* const> lines) const;
  bool is_header_of_no_rows(const SampleRecord& only) const;
  bool may_be_numbered_names(const SampleRecord& first, const Look& look) const;
  [[noreturn]] void refuse(const SampleRecord& record, std::string_view doubt) const;

  const CsvSample& sample_;
  const TextReader& reader_;
};

}  // namespace tailrace
