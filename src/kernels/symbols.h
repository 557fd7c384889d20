// Expanding the codes of FSST and OnPair. The size of the output is claimed by untrusted data, so each kernel stops if
// the codes would pass it. Either may overwrite 64 bytes after the output's end.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/bytes.h"

namespace tailrace::kernels {

struct FsstSymbols {
  static constexpr uint8_t kEscape = 255;

  /// Takes at most 255 symbols of eight bytes each, and their lengths, which are from 1 to 8.
  FsstSymbols(ByteSpan symbols, ByteSpan symbol_lengths);

  /// Entry 256 + b stands for the byte b after an escape. The escape itself is empty.
  uint64_t words[512] = {};
  uint8_t lengths[512] = {};

  /// For AVX-512: byte k of every symbol, and a bit for each byte that a symbol has.
  alignas(64) uint8_t planes[8][256] = {};
  alignas(64) uint8_t length_masks[256] = {};

  uint8_t count;
  bool is_ascii = true;
};

enum class Expansion {
  kAscii,
  kAnyBytes,  ///< Perhaps all ASCII too.
  kUnknownCode,
  kWrongSize,  ///< The codes do not fill the output exactly, or end in a lone escape.
};

Expansion expand_fsst(const FsstSymbols& symbols, ByteSpan codes, std::span<std::byte> out);

/// Token c is the first `lengths[c]` of the 16 bytes from `padded + 16 * c` on, and every code is a token's.
/// Returns the bytes written, or nothing if they would not fit.
std::optional<size_t> expand_tokens(const std::byte* padded, const uint8_t* lengths, std::span<const uint16_t> codes,
                                    std::span<std::byte> out);

}  // namespace tailrace::kernels
