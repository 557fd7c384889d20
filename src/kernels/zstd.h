// The two inner loops of decoding Zstandard (RFC 8878). codecs/zstd_frame.h reads the headers and tables for them.
//
// Bit streams are read backwards, a word at a time, so the 8 bytes before each must be readable. A frame's own headers
// see to that. No input is trusted, and the functions return false for what is damaged.
#pragma once

#include <array>
#include <span>

#include "base/bytes.h"

namespace tailrace::kernels {

/// Whether the chosen CPU family has the shifts and byte shuffles on which the speed of these loops rests.
bool suits_zstd();

constexpr unsigned kHuffmanBits = 11;

struct HuffmanCode {
  uint8_t bits;  ///< From 1 to kHuffmanBits.
  uint8_t symbol;
};

/// For each value of a stream's next bits, the code that they start with.
using HuffmanTable = std::array<HuffmanCode, 1 << kHuffmanBits>;

/// The literals of one block, in one stream or in four. Each of four fills a quarter of `out`, rounded up, and the last
/// fills the rest.
struct HuffmanLiterals {
  const HuffmanTable* table = nullptr;
  std::array<ByteSpan, 4> streams;
  bool has_four_streams = false;
  std::span<std::byte> out;
};

/// Decodes the literals of one block or, which is quicker, of two together.
bool decode_huffman(std::span<const HuffmanLiterals> blocks);

/// A state of the decoder of one of a sequence's three numbers. The number is 2^extra_bits - 1, plus `excess`, plus
/// that many bits of the stream. The sizes are such that the first four bytes of three states add up without carries.
struct SequenceState {
  uint8_t total_bits;  ///< state_bits plus extra_bits.
  uint8_t state_bits;  ///< At most 9.
  uint8_t excess;      ///< At most 68.
  uint8_t extra_bits;  ///< At most 31.
  uint32_t next;       ///< This plus the stream's next `state_bits` bits is the next state.
};

struct SequenceTables {
  /// In the order in which a block gives their tables.
  enum Number : uint8_t { kLiteralLength, kOffset, kMatchLength };
  static constexpr size_t kMostStates = 512;

  std::array<std::array<SequenceState, kMostStates>, 3> states;
  /// Each number has 2 to this power of states.
  std::array<unsigned, 3> logs;
};

/// A frame's content, as far as its blocks have been decoded.
struct ZstdContent {
  std::span<std::byte> bytes;
  size_t size = 0;
  std::array<uint32_t, 3> recent_offsets = {1, 4, 8};
};

/// This many bytes after a block's literals must be readable.
constexpr size_t kLiteralSlackBytes = 64;

/// Adds a block to `content`: `count` sequences, at least one, each of which is some literals and then a copy of
/// earlier bytes, and then the rest of the literals. Writes nothing outside `content.bytes`.
bool run_sequences(const SequenceTables& tables, ByteSpan stream, size_t count, ByteSpan literals,
                   ZstdContent& content);

}  // namespace tailrace::kernels
