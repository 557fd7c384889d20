// Finding out whether a dictionary pays, and making it.
#pragma once

#include <optional>

#include "array/distinct_values.h"
#include "compress/cascade.h"

namespace tailrace {

/// The charge for decoding each row that is looked up by a code, in bits.
constexpr double kLookupCharge = 0.3;

struct DictionaryCosts {
  double row_bits;    ///< What a row takes without a dictionary.
  double entry_bits;  ///< What an entry takes.
};

/// Going by what a table of substrings makes of most text.
DictionaryCosts string_dictionary_costs(const Column& strings);

/// The most entries with which a dictionary of `rows` rows would pay, if a sample of `first`, which holds some of those
/// rows, leaves hope that there are no more than that. `width` is as DistinctValues takes it.
std::optional<uint64_t> affordable_entries(const Column& first, unsigned width, uint64_t rows, DictionaryCosts costs);

struct CodedRows {
  Column entries;  ///< Distinct, not null, and in the order of their first appearance.
  Buffer codes;    ///< Of 32 bits. A null row has 0.
};

/// The column as a dictionary, if that pays. Once it has not, later chunks at this place of the cascade are not tried.
std::optional<CodedRows> try_dictionary(const Column& column, unsigned width, DictionaryCosts costs, Cascade cascade);

inline Cascade for_codes(Cascade cascade) { return cascade.below(Scheme::kDictionary, 0); }

/// Entries are distinct, so there are no repeats to look for.
inline Cascade for_entries(Cascade cascade) {
  return cascade.below(Scheme::kDictionary, 1).without({Scheme::kRunEnd, Scheme::kRle, Scheme::kSparse});
}

}  // namespace tailrace
