// A surveyed file of JSON or NDJSON.
#pragma once

#include <memory>
#include <span>

#include "import/json_block.h"
#include "import/json_shape.h"
#include "import/text_file.h"

namespace tailrace {

class JsonFile final : public TextFile {
 public:
  /// Surveys all of the file.
  JsonFile(const FileBytes& bytes, const SurveyPlan& plan);

  /// Sets the columns of a table's files, from what all of them hold. Throws kLimit for rows that are too sparse.
  static void settle(std::span<JsonFile* const> files, const TypeHints& hints);

 private:
  class Split;

  size_t find_cut(std::string_view text) const override;
  std::function<SurveyedBlock()> survey_block(const TextBlock& block, bool wants_arrays) override;
  std::unique_ptr<SplitBlock> split(const TextBlock& block) const override;

  void check_sparseness() const;

  JsonLayout layout_;
  JsonShape shape_;  // Its fields are the columns.
  size_t key_count_ = 0;
  uint64_t longest_row_ = 0;
};

}  // namespace tailrace
