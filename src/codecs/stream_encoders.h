// Streams of bytes that are compressed a block at a time.
//
// Each is a single gzip member or Zstandard frame, since many readers, browsers among them, silently stop after one.
#pragma once

#include <memory>

#include "base/buffer.h"

struct ZSTD_CCtx_s;

namespace tailrace {

enum class StreamPart : bool { kMiddle, kLast };

/// Bytes that were deflated by themselves, and end on a whole byte, so that any thread can make them.
struct DeflatedBlock {
  Vector<std::byte> bytes;
  /// Of the bytes before they were deflated, which are under 4 GiB.
  uint32_t crc = 0;
  uint32_t size = 0;
};

DeflatedBlock deflate_block(ByteSpan bytes, int level, StreamPart part);

/// What goes before and after the blocks of a gzip member (RFC 1952).
class GzipFraming {
 public:
  /// It has neither a name nor a time, so that equal contents give equal files.
  static ByteSpan header();

  /// Takes the blocks in their order.
  void add(const DeflatedBlock& block);
  ByteSpan trailer() const { return std::as_bytes(std::span(&trailer_, 1)); }

 private:
  struct {
    uint32_t crc = 0;
    uint32_t size = 0;  // The format lets it wrap.
  } trailer_;
};

/// One Zstandard frame with a checksum. Used by one thread at a time.
class ZstdEncoder {
 public:
  explicit ZstdEncoder(int level);

  /// The next part of the frame, with which a reader can decode all the bytes so far.
  Vector<std::byte> encode(ByteSpan bytes, StreamPart part);

 private:
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
};

}  // namespace tailrace
