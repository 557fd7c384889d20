// The inner loops of decoding Pco. `Word` is uint64_t for numbers of 64 bits, and uint32_t for the others. Latents that
// are narrower than a word are computed in whole words, and have arbitrary high bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tailrace::kernels {

/// The most values of one call. Arrays of words have room for this many, whatever the count.
constexpr size_t kPcoBatchValues = 256;

/// How far decode_residuals() may read from where it starts: the longest batch, and the loads at its end.
constexpr size_t kPcoBatchReach = kPcoBatchValues * (14 + 64) / 8 + 128;

/// A state of a tANS table, with what its bin says, so that one load serves a whole value.
struct alignas(8) AnsState {
  uint8_t state_bits;
  uint8_t offset_bits;
  uint16_t next;   ///< Plus `state_bits` from the stream.
  uint32_t lower;  ///< Less the table's base; or an index of its `lowers`, if it has any.
};

/// Consecutive values take turns among four states.
using AnsStates = std::array<uint64_t, 4>;

struct AnsTable {
  const AnsState* states;
  size_t state_count;
  bool has_offsets;
  uint64_t base;
  const uint64_t* lowers;  ///< Null, unless the bins are too far apart for 32 bits.
};

/// Decodes one variable's batch from bit `position` of `bytes`, and returns the position after it.
template <class Word>
uint64_t decode_residuals(const AnsTable& table, AnsStates& states, const std::byte* bytes, uint64_t position,
                          size_t count, Word* out);

/// Replaces each value by `start` plus those before it. Returns the next start, if `count` is kPcoBatchValues.
template <class Word>
Word undo_differences(Word* values, size_t count, Word start);

/// Latents on their way to being numbers of `width` bytes.
template <class Word>
struct PcoLatents {
  const Word* primary;
  const Word* secondary;
  size_t count;
  unsigned width;
};

/// `primary * base + secondary`, or just the primary without a secondary, with the bits of `flip` inverted.
template <class Word>
void join_integers(const PcoLatents<Word>& latents, Word base, Word flip, void* out);

/// The primary above `low_bits` bits from the secondary, if there is one, as floats of any width.
template <class Word>
void join_float_parts(const PcoLatents<Word>& latents, unsigned low_bits, void* out);

/// Whole multiples of a float, adjusted by the secondary. For floats as wide as a word.
template <class Word>
void join_float_multiples(const PcoLatents<Word>& latents, Word base_bits, void* out);

}  // namespace tailrace::kernels
