// A surveyed file of CSV.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "import/csv_block.h"
#include "import/text_file.h"

namespace tailrace {

class CsvFile final : public TextFile {
 public:
  struct FieldSurvey {
    std::string name;  ///< Distinct, and never empty.
    TypePtr given;
    bool is_wanted = true;
    /// Whether the header gives it no name, as spreadsheets do to the empty columns around a table.
    bool is_margin = false;
    CellProfile profile;
  };

  /// Surveys all of the file.
  static std::shared_ptr<CsvFile> read(const FileBytes& bytes, const SurveyPlan& plan);

  CsvFile(const FileBytes& bytes, const SurveyPlan& plan);

  std::span<const FieldSurvey> fields() const { return fields_; }
  const CellRules& rules() const { return rules_; }

 private:
  class Split;

  void survey_as(const TextOptions& options, const FileBytes& bytes, const SurveyPlan& plan);
  size_t find_cut(std::string_view text) const override;
  std::function<SurveyedBlock()> survey_block(const TextBlock& block, bool wants_arrays) override;
  std::unique_ptr<SplitBlock> split(const TextBlock& block) const override;

  CsvBlock split_rows(const TextBlock& block) const;
  Bitmap find_unreadable_rows(const CsvBlock& block, size_t field) const;
  GuessedColumn survey_field(const Cells& cells, size_t field, bool wants_array, CellProfile& profile) const;
  ArrayPtr parse_field(const Cells& cells, size_t field, const ColumnReading& reading,
                       const OnBadCell& on_bad_cell) const;

  CellRules rules_;
  bool skips_bad_rows_;
  bool drops_unknown_keys_;
  CsvLayout layout_;
  std::vector<FieldSurvey> fields_;
  QuoteEvidence quotes_;

  // What earlier blocks have shown, which spares later ones work and wrong guesses.
  std::vector<std::atomic<bool>> is_text_;
  std::atomic<bool> are_quotes_proved_ = false;
};

/// Sets the columns of a table's files, from what all of them allow. Throws kInvalidArgument for a value in doubt.
void settle_csv_files(std::span<CsvFile* const> files, const TypeHints& hints);

}  // namespace tailrace
