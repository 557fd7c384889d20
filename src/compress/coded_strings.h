// What FSST and OnPair both make of strings.
#pragma once

#include <cstdint>

#include "base/buffer.h"

namespace tailrace {

/// The most bytes of strings that FSST or OnPair compress at once, so that 32 bits can count their codes.
constexpr uint64_t kMaxCodedBytes = uint64_t{1} << 30;

/// Strings as the codes of a table of substrings. A null row has no codes, and a length of 0.
template <class Code>
struct CodedStrings {
  Vector<Code> codes;
  Vector<uint32_t> code_offsets;  ///< One more than there are rows, from 0.
  Vector<uint32_t> lengths;       ///< The bytes of each row.
};

}  // namespace tailrace
