// Decodes Pco's wrapped format: every mode and delta encoding, for numbers of 16, 32 or 64 bits. Input is untrusted,
// and whatever is wrong with it is kCorrupt or kUnsupported.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "codecs/pco_format.h"
#include "kernels/pco.h"

namespace tailrace::pco {

/// A chunk's metadata, with the tables that its pages are decoded by. Immutable, and safe to use from any thread.
class ChunkDecoder {
 public:
  ChunkDecoder(ByteSpan header, ByteSpan metadata, NumberType type);

  NumberType type() const { return type_; }
  const Metadata& metadata() const { return metadata_; }
  kernels::AnsTable table(VariableIndex variable) const;

 private:
  struct Table {
    Vector<kernels::AnsState> states;
    Vector<uint64_t> lowers;
    uint64_t base = 0;
    bool has_offsets = false;
  };

  static Table make_table(const Variable& variable);

  NumberType type_;
  Metadata metadata_;
  std::array<Table, 3> tables_;
};

/// Reads one page from its start, and no further than it is asked to.
class PageDecoder {
 public:
  /// `chunk` must outlive the decoder; `page` need not. The page has at most kMaxChunkValues values.
  static std::unique_ptr<PageDecoder> open(const ChunkDecoder& chunk, ByteSpan page, uint32_t value_count);

  virtual ~PageDecoder() = default;

  /// Goes on until at least the first `count` values are in `values`, which is the same in every call: aligned, and
  /// with room for the whole page. After an error the decoder must not be used again.
  virtual void decode_until(uint32_t count, std::byte* values) = 0;
};

}  // namespace tailrace::pco
