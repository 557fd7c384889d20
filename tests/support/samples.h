// A stored array in every encoding, built by hand from the format's rules, with the values that it stands for.
#pragma once

#include <string>
#include <vector>

#include "encodings/node.h"

namespace tailrace::testing {

/// More than two blocks of 1,024, and no multiple of 8.
constexpr uint64_t kSampleRows = 2100;

struct Sample {
  TypePtr type;
  StoredNode node;
  /// Each of the kSampleRows values, as describe() spells it.
  std::vector<std::string> values;
};

std::vector<Sample> encoding_samples();

/// Such as `null`, `-7`, `text`, `[1,2]` or `{1,text}`. Floats and decimals are spelt as their bits, in decimal.
/// The column is in its working form.
std::string describe(const Column& column, const Type& type, uint64_t row);

}  // namespace tailrace::testing
