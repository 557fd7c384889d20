// Ordered dictionaries across files. Their entries are their type, so a table needs one list of them.
#pragma once

#include "array/operators.h"
#include "dataset/table_plan.h"

namespace tailrace {

/// The entries of an ordered dictionary, in their order. Immutable.
class DictionaryOrder : public std::enable_shared_from_this<DictionaryOrder> {
 public:
  explicit DictionaryOrder(ArrayPtr entries);

  /// The same values, as codes of these entries. One that is no entry is kInvalidArgument once it is read.
  ArrayPtr recode(ArrayPtr values, std::string place) const;

 private:
  ArrayPtr entries_;
  std::shared_ptr<const DictionaryValues> dictionary_;
};

/// Reads the entries that each file has for `column` of the plan, whose field is an ordered dictionary.
///
/// If they leave just one order of all the entries, such as (low, mid) and (mid, high) do, the files that differ from
/// it are noted in the plan. If they contradict each other or leave a choice, the field stops being ordered, which is
/// told.
void reconcile_order(uint32_t column, Field& field, std::span<const Fragment> fragments, std::span<FragmentPlan> plans,
                     const FileOpener& files, Scheduler& scheduler);

}  // namespace tailrace
