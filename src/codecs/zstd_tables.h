// The tables of a Zstandard block, from their descriptions. Each function removes one from the front of `bytes`, and
// throws kCorrupt if it is damaged.
#pragma once

#include "kernels/zstd.h"

namespace tailrace::zstd {

void take_huffman_table(Bytes& bytes, kernels::HuffmanTable& table);

/// How a block gives the table of one of a sequence's numbers.
enum class TableMode : uint8_t { kPredefined, kOneSymbol, kDescribed, kSameAsBefore };

/// For any mode but kSameAsBefore.
void take_sequence_table(Bytes& bytes, TableMode mode, kernels::SequenceTables::Number number,
                         kernels::SequenceTables& tables);

}  // namespace tailrace::zstd
