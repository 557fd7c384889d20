// A cascade is a tree of schemes, each of which turns values into smaller arrays that are compressed in turn.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <variant>

#include "compress/fsst.h"
#include "compress/onpair.h"
#include "encodings/serialize.h"

namespace tailrace {

/// The ways of compressing that can be withheld. Plain and constant arrays are always allowed.
enum class Scheme : uint8_t {
  kSequence,
  kPacking,  ///< Bit-packing, with a frame of reference or zigzag.
  kPatches,  ///< Exceptions to bit-packing.
  kRunEnd,
  kRle,
  kSparse,
  kDictionary,
  kAlp,
  kAlpRd,
  kDateTimeParts,
  kFsst,
  kOnPair,
  kZstd,
  kPco,
};

class Schemes {
 public:
  constexpr Schemes(std::initializer_list<Scheme> schemes = {}) {
    for (const Scheme scheme : schemes) bits_ |= 1U << static_cast<unsigned>(scheme);
  }
  static constexpr Schemes all() { return from_bits(~0U); }

  constexpr bool has(Scheme scheme) const { return (bits_ & Schemes{scheme}.bits_) != 0; }
  constexpr Schemes within(Schemes others) const { return from_bits(bits_ & others.bits_); }
  constexpr Schemes without(Schemes others) const { return from_bits(bits_ & ~others.bits_); }

 private:
  static constexpr Schemes from_bits(unsigned bits) {
    Schemes schemes;
    schemes.bits_ = bits;
    return schemes;
  }

  unsigned bits_ = 0;
};

/// The schemes that save bytes at a high cost in decoding.
constexpr Schemes kCompactSchemes{Scheme::kZstd, Scheme::kPco};

/// For positions and the like, which readers search or need whole before they can decode anything else.
constexpr Schemes kPositionSchemes{Scheme::kSequence, Scheme::kPacking, Scheme::kPatches, Scheme::kPco};

struct StringChoice {
  struct Plain {};
  struct Zstd {};

  std::variant<Plain, FsstTable, OnPairTable, Zstd> method;
  /// Of a table: its estimate for the strings that it was trained on, over their bytes.
  double ratio = 1;
};

/// The choices that take a trial or training, which one chunk makes for those that follow it. They form a tree like the
/// cascade's. Choices that take only a pass over the values are made afresh for each chunk.
struct Choices {
  bool dictionary_failed = false;
  std::optional<bool> splits_timestamps;
  bool tried_pco = false;
  std::optional<pco::Plan> pco;  ///< If it won.
  std::optional<StringChoice> strings;

  std::map<uint64_t, std::unique_ptr<Choices>> children;
};

/// A place in a cascade: the schemes that are allowed there, and what earlier chunks chose there.
class Cascade {
 public:
  Cascade(Schemes allowed, Choices& choices) : allowed_(allowed), choices_(choices) {}

  bool allows(Scheme scheme) const { return allowed_.has(scheme); }
  Choices& choices() const { return choices_; }

  /// The place of an array that belongs to these values whatever their scheme, such as a struct's field.
  Cascade part(uint32_t index) const { return {allowed_, child(index)}; }

  /// The place of the values' validity.
  Cascade validity() const { return part(UINT32_MAX); }

  /// The place of an array that `parent` makes. No scheme is used twice along a path, which bounds the depth.
  Cascade below(Scheme parent, uint32_t index) const {
    return {allowed_.without({parent}), child((static_cast<uint64_t>(parent) + 1) << 32 | index)};
  }

  Cascade only(Schemes schemes) const { return {allowed_.within(schemes), choices_}; }
  Cascade without(Schemes schemes) const { return {allowed_.without(schemes), choices_}; }

 private:
  Choices& child(uint64_t key) const;

  Schemes allowed_;
  Choices& choices_;
};

/// About what a node adds to a segment beside its buffers. It keeps small arrays plain.
constexpr uint64_t kNodeBytes = 48;
constexpr double kNodeBits = 8 * kNodeBytes;

/// A way of storing some values, before the work is done.
struct Candidate {
  /// The estimated size in bits, plus a charge in the same unit for the time that decoding takes.
  double cost;
  std::function<StoredNode()> store;
};

/// About how many bytes the node and all below it take in a file.
uint64_t stored_bytes(const StoredNode& node);

}  // namespace tailrace
