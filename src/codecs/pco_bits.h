// Pco's streams of bits: bytes in order, each from its lowest bit.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/bytes.h"
#include "base/error.h"

namespace tailrace::pco {

/// Reads untrusted fields one at a time, for all but the values themselves. `what` names the bytes in errors.
class BitReader {
 public:
  BitReader(ByteSpan bytes, const char* what) : bytes_(bytes), what_(what) {}

  uint64_t position() const { return position_; }
  uint64_t bits_left() const { return 8 * bytes_.size() - position_; }

  /// From 0 to 64 bits.
  uint64_t take(unsigned count) {
    const uint64_t first = position_;
    skip(count);
    Uint128 loaded = 0;
    if (bytes_.size() - first / 8 >= sizeof(loaded)) {
      loaded = load<Uint128>(bytes_.data() + first / 8);
    } else {
      copy_bytes(&loaded, bytes_.data() + first / 8, bytes_.size() - first / 8);
    }
    return static_cast<uint64_t>(loaded >> first % 8) & low_bits(count);
  }

  void skip(uint64_t count) {
    if (count > bits_left()) {
      fail_corrupt("{} ends after {} bytes, in the middle of its contents", what_, bytes_.size());
    }
    position_ += count;
  }

  void align() {
    if (take((0 - position_) % 8) != 0) {
      fail_corrupt("{} has bits set in the padding of byte {}", what_, position_ / 8 - 1);
    }
  }

 private:
  ByteSpan bytes_;
  const char* what_;
  uint64_t position_ = 0;
};

/// Writes to memory that has room for all the bits and eight bytes more.
class BitWriter {
 public:
  /// The most bits that put_short() takes.
  static constexpr unsigned kShortBits = 56;

  explicit BitWriter(std::byte* out) : out_(out) {}

  /// `value` has no bits set beyond `count`.
  void put_short(uint64_t value, unsigned count) {
    pending_ |= value << pending_count_;
    pending_count_ += count;
    store(out_, pending_);
    out_ += pending_count_ / 8;
    pending_ >>= pending_count_ & ~7U;
    pending_count_ %= 8;
  }

  /// The low `count` bits of `value`, from 0 to 64.
  void put(uint64_t value, unsigned count) {
    value &= low_bits(count);
    const unsigned low_count = std::min(count, 32U);
    put_short(static_cast<uint32_t>(value), low_count);
    put_short(value >> 32, count - low_count);
  }

  /// Pads the last byte with zeros, and returns its end.
  std::byte* align() {
    put_short(0, (0 - pending_count_) % 8);
    return out_;
  }

 private:
  std::byte* out_;
  uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

}  // namespace tailrace::pco
