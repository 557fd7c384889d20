// What the decoder and the encoder of Pco (Pcodec's wrapped format) share: above all, a chunk's metadata.
//
//   number --mode--> one or two latents --delta--> residuals --bins--> a tANS symbol and an offset for each
//
// A page holds the delta's first values and four tANS states for each variable, and then batches of 256 values: for
// each variable in turn, the bits of its symbols and then its offsets.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/number_type.h"

namespace tailrace::pco {

/// The version that is written, 4.1.
constexpr std::string_view kHeader = "\x04\x01";

/// Vortex's limit. Pco's own is higher.
constexpr uint32_t kMaxChunkValues = 1 << 18;

/// The width of a lookback, and of an index of kDict.
constexpr unsigned kIndexBits = 32;

/// How one or two latents make a number.
enum class Mode : uint8_t { kClassic, kIntMult, kFloatMult, kFloatQuant, kDict };

/// How residuals make latents.
enum class Delta : uint8_t { kNone, kConsecutive, kLookback, kConv1 };

constexpr bool has_secondary(Mode mode) { return mode != Mode::kClassic && mode != Mode::kDict; }

/// Stands for `lower + [0, 2^offset_bits)`, and has `weight` of its table's states.
struct Bin {
  uint32_t weight = 0;
  uint32_t offset_bits = 0;
  uint64_t lower = 0;
};

/// One stream of residuals.
struct Variable {
  unsigned bits = 0;         ///< Of a latent; 0 if the chunk has no such variable.
  uint32_t first_count = 0;  ///< Values that a page stores whole, to start its delta. It has as many fewer residuals.
  unsigned state_bits = 0;
  std::vector<Bin> bins;

  /// The top bit of a latent. The residuals of a delta are centred on it.
  uint64_t middle() const { return uint64_t{1} << (bits - 1); }

  /// The bin of each tANS state.
  Vector<uint16_t> spread_bins() const;
};

/// The variables in their stored order.
enum VariableIndex : uint8_t { kLookbacks, kPrimary, kSecondary };

struct Metadata {
  Mode mode = Mode::kClassic;

  /// The base of kIntMult, the bits of the base of kFloatMult, or how many low bits kFloatQuant sets apart.
  uint64_t parameter = 0;
  Vector<uint64_t> dictionary;  ///< Of kDict, as ordered latents.

  Delta delta = Delta::kNone;
  uint32_t window = 0;  ///< How far kLookback may reach.

  /// kConv1 predicts a value as `max(0, bias + weights . the values before) >> shift`.
  int64_t bias = 0;
  unsigned shift = 0;
  std::vector<int64_t> weights;

  std::array<Variable, 3> variables;

  /// Checks everything that the decoder relies on. Throws kCorrupt, or kUnsupported for what a later Pco may mean.
  static Metadata parse(ByteSpan header, ByteSpan bytes, NumberType type);

  /// For the modes and deltas that the encoder uses: not kDict or kConv1.
  Buffer serialize(NumberType type) const;
};

/// The bits of a number as an unsigned integer that sorts as the number does, and back.
uint64_t to_ordered(uint64_t bits, NumberType type);
uint64_t from_ordered(uint64_t latent, NumberType type);

/// The bits of a float's fraction.
constexpr unsigned fraction_bits(NumberType type) {
  if (type == NumberType::kF16) return 10;
  return type == NumberType::kF32 ? 23 : 52;
}

}  // namespace tailrace::pco
