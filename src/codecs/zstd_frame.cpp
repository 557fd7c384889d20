// A frame is a header, blocks, and perhaps a checksum. A compressed block has a section of literals, and then one of
// sequences, which say how the literals alternate with copies of earlier bytes.
#include "codecs/zstd_frame.h"

#include <xxhash.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "codecs/zstd_tables.h"

namespace tailrace::zstd {
namespace {

using kernels::SequenceTables;

constexpr uint32_t kMagic = 0xFD2FB528;
constexpr size_t kLargestBlock = 128 << 10;

/// The literals of this many blocks are decoded together.
constexpr size_t kBlocksAtOnce = 2;

enum class BlockType : uint8_t { kRaw, kRun, kCompressed };
enum class LiteralsType : uint8_t { kRaw, kRun, kHuffman, kSameHuffman };

/// Each thread keeps one, since it takes longer to allocate than a small frame does to decode.
struct Workspace {
  std::array<std::byte, kLargestBlock + kernels::kLiteralSlackBytes> literals[kBlocksAtOnce];
  kernels::HuffmanTable huffman_tables[kBlocksAtOnce];
  SequenceTables sequence_tables;
};

uint64_t take_little_endian(Bytes& bytes, size_t count) {
  uint64_t value = 0;
  copy_bytes(&value, bytes.take(count).span().data(), count);
  return value;
}

/// What is left to do of a block once its literals are known. One that is not compressed is all literals.
struct Block {
  ByteSpan literals;
  Bytes sequences{{}, "a block"};
  size_t sequence_count = 0;
};

class FrameDecoder {
 public:
  FrameDecoder(ByteSpan frame, std::span<std::byte> out, Workspace& workspace)
      : rest_(frame, "a frame"), content_{.bytes = out}, workspace_(workspace) {}

  /// Returns false or throws kCorrupt for a frame that it cannot decode.
  bool decode() {
    if (!take_header()) return false;
    while (!has_last_block_) {
      std::array<Block, kBlocksAtOnce> blocks;
      size_t count = 0;
      coded_count_ = 0;
      for (; count < kBlocksAtOnce && !has_last_block_; ++count) blocks[count] = take_block(workspace_.literals[count]);
      if (!kernels::decode_huffman({coded_.data(), coded_count_})) return false;
      for (size_t i = 0; i < count; ++i) {
        const size_t before = content_.size;
        if (!add_block(blocks[i]) || content_.size - before > largest_block_) return false;
      }
    }
    if (content_.size != content_.bytes.size()) return false;
    if (has_checksum_ &&
        rest_.take<uint32_t>() != static_cast<uint32_t>(XXH64(content_.bytes.data(), content_.size, 0))) {
      return false;
    }
    return rest_.empty();
  }

 private:
  bool take_header() {
    constexpr uint8_t kReservedOrDictionary = 0b1011;
    constexpr unsigned kGreatestWindowLog = 30;
    if (rest_.size() < 5 || rest_.take<uint32_t>() != kMagic) return false;
    const auto flags = rest_.take<uint8_t>();
    if ((flags & kReservedOrDictionary) != 0) return false;
    has_checksum_ = (flags & 0b100) != 0;

    const bool is_one_window = (flags & 0b10'0000) != 0;
    uint64_t window = content_.bytes.size();
    if (!is_one_window) {
      const auto descriptor = rest_.take<uint8_t>();
      const unsigned log = 10 + descriptor / 8;
      if (log > kGreatestWindowLog) return false;
      window = uint64_t{8U + descriptor % 8} << (log - 3);
    }
    largest_block_ = std::min<uint64_t>(window, kLargestBlock);

    const size_t size_bytes = flags >> 6 == 0 ? is_one_window : 1 << (flags >> 6);
    const uint64_t size = take_little_endian(rest_, size_bytes) + (size_bytes == 2 ? 256 : 0);
    return size_bytes == 0 || size == content_.bytes.size();
  }

  Block take_block(std::span<std::byte> room) {
    const uint64_t header = take_little_endian(rest_, 3);
    has_last_block_ = (header & 1) != 0;
    const size_t size = checked_size(header >> 3);
    switch (static_cast<BlockType>(header >> 1 & 3)) {
      case BlockType::kRaw: return {rest_.take(size).span()};
      case BlockType::kRun: return {take_run(rest_, room.first(size))};
      case BlockType::kCompressed: {
        Block block{.sequences = rest_.take(size)};
        block.literals = take_literals(block.sequences, room);
        block.sequence_count = take_sequence_count(block.sequences);
        return block;
      }
    }
    fail_corrupt("a block is of a reserved type");
  }

  size_t checked_size(uint64_t size) const {
    if (size > largest_block_) fail_corrupt("a block is too large");
    return size;
  }

  static ByteSpan take_run(Bytes& bytes, std::span<std::byte> out) {
    std::ranges::fill(out, bytes.take<std::byte>());
    return out;
  }

  /// Where the literals are, or will be once coded_ has been decoded.
  ByteSpan take_literals(Bytes& bytes, std::span<std::byte> room) {
    const auto first = bytes.read<uint8_t>(0);
    const auto type = static_cast<LiteralsType>(first & 3);
    const unsigned form = first >> 2 & 3;
    if (type == LiteralsType::kRaw || type == LiteralsType::kRun) {
      const size_t size =
          checked_size(form % 2 == 0 ? bytes.take<uint8_t>() >> 3 : take_little_endian(bytes, form == 1 ? 2 : 3) >> 4);
      if (type == LiteralsType::kRun) return take_run(bytes, room.first(size));
      const ByteSpan raw = bytes.take(size).span();
      if (bytes.size() + rest_.size() >= kernels::kLiteralSlackBytes) return raw;
      std::ranges::copy(raw, room.begin());
      return room.first(size);
    }

    constexpr unsigned kSizeBits[] = {10, 10, 14, 18};
    const unsigned bits = kSizeBits[form];
    const uint64_t sizes = take_little_endian(bytes, (4 + 2 * bits) / 8) >> 4;
    const std::span<std::byte> out = room.first(checked_size(sizes & low_bits(bits)));
    Bytes stored = bytes.take(sizes >> bits);
    if (type == LiteralsType::kHuffman) {
      // The block before may still need its own table.
      kernels::HuffmanTable& table = workspace_.huffman_tables[huffman_table_count_++ % kBlocksAtOnce];
      take_huffman_table(stored, table);
      huffman_table_ = &table;
    }
    if (huffman_table_ == nullptr) fail_corrupt("no block has given a Huffman code");
    coded_[coded_count_++] = {huffman_table_, form == 0 ? Streams{stored.span()} : four_streams(stored, out.size()),
                              form != 0, out};
    return out;
  }

  using Streams = std::array<ByteSpan, 4>;

  static Streams four_streams(Bytes stored, size_t literals) {
    constexpr size_t kFewestLiterals = 6;
    if (literals < kFewestLiterals) fail_corrupt("there are too few literals for four streams");
    const auto [first, second, third] = stored.take<std::array<uint16_t, 3>>();
    return {stored.take(first).span(), stored.take(second).span(), stored.take(third).span(), stored.span()};
  }

  static size_t take_sequence_count(Bytes& bytes) {
    const size_t first = bytes.take<uint8_t>();
    if (first < 128) return first;
    return first < 255 ? (first - 128) * 256 + bytes.take<uint8_t>() : bytes.take<uint16_t>() + size_t{0x7F00};
  }

  bool add_block(Block& block) {
    if (block.sequence_count == 0) {
      if (!block.sequences.empty() || block.literals.size() > content_.bytes.size() - content_.size) return false;
      copy_bytes(content_.bytes.data() + content_.size, block.literals.data(), block.literals.size());
      content_.size += block.literals.size();
      return true;
    }
    const auto modes = block.sequences.take<uint8_t>();
    if ((modes & 3) != 0) return false;
    for (const auto number : {SequenceTables::kLiteralLength, SequenceTables::kOffset, SequenceTables::kMatchLength}) {
      const auto mode = static_cast<TableMode>(modes >> (6 - 2 * number) & 3);
      if (mode != TableMode::kSameAsBefore) {
        take_sequence_table(block.sequences, mode, number, workspace_.sequence_tables);
      } else if (!has_sequence_tables_) {
        return false;
      }
    }
    has_sequence_tables_ = true;
    return kernels::run_sequences(workspace_.sequence_tables, block.sequences.span(), block.sequence_count,
                                  block.literals, content_);
  }

  Bytes rest_;
  kernels::ZstdContent content_;
  Workspace& workspace_;
  size_t largest_block_ = 0;
  bool has_checksum_ = false;
  bool has_last_block_ = false;
  bool has_sequence_tables_ = false;
  const kernels::HuffmanTable* huffman_table_ = nullptr;
  size_t huffman_table_count_ = 0;
  std::array<kernels::HuffmanLiterals, kBlocksAtOnce> coded_;  // Of the blocks that have been taken and not yet added.
  size_t coded_count_ = 0;
};

}  // namespace

bool decode_frame(ByteSpan frame, std::span<std::byte> out) {
  thread_local std::unique_ptr<Workspace> workspace;
  if (!workspace) workspace = std::make_unique_for_overwrite<Workspace>();
  try {
    return FrameDecoder(frame, out, *workspace).decode();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tailrace::zstd
