#include "kernels/zstd.h"

#include <algorithm>
#include <bit>
#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/zstd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/copies-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {

bool suits_zstd() { return HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2; }

/// For a `count` of up to 32.
HWY_INLINE uint32_t lowest(uint64_t bits, size_t count) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  return _bzhi_u64(bits, count);
#else
  return bits & low_bits(count);
#endif
}

/// A stream that is read from its last byte, whose highest set bit only marks the start:
///
///     bytes, last first   00010110 11000011     The mark is the 1 of 0001, so 12 bits are left.
///     take(3)                 011               9 are left, and the next take() starts with the 0 after them.
class BackwardBits {
 public:
  /// The most that one load gives.
  static constexpr unsigned kWordBits = 56;

  /// A stream without the mark counts as overrun.
  explicit BackwardBits(ByteSpan stream = {}) : begin_(stream.data()) {
    if (stream.empty() || stream.back() == std::byte{0}) return;
    left_ = 8 * std::ssize(stream) - 1 - std::countl_zero(std::to_integer<uint8_t>(stream.back()));
  }

  /// Negative once more has been taken than the stream has. Only take() may be called then.
  ptrdiff_t left() const { return left_; }

  /// A word that starts with the next bits, at its highest.
  HWY_INLINE uint64_t peek() const { return word() << (~left_ & 7) << 1; }
  HWY_INLINE void skip(size_t count) { left_ -= static_cast<ptrdiff_t>(count); }

  /// A word that ends with the next `count` bits, and has earlier ones above them.
  HWY_INLINE uint64_t take_unmasked(size_t count) {
    const uint64_t bits = word() >> (((left_ | kWordBits) - count) % 64);
    skip(count);
    return bits;
  }

  /// Gives zero if the stream is overrun.
  HWY_INLINE uint32_t take(unsigned count) { return left_ < 0 ? 0 : lowest(take_unmasked(count), count); }

 private:
  /// The next bits end just below bit 56 + left_ % 8 of this.
  HWY_INLINE uint64_t word() const { return load<uint64_t>(begin_ + (left_ >> 3) - 7); }

  const std::byte* begin_;
  ptrdiff_t left_ = -1;
};

// Literals

/// Decodes the rest of a stream, which has to end with `out`.
bool finish_stream(const HuffmanTable& table, BackwardBits bits, std::span<std::byte> out) {
  for (std::byte& literal : out) {
    if (bits.left() <= 0) return false;
    const HuffmanCode code = table[bits.peek() >> (64 - kHuffmanBits)];
    literal = std::byte{code.symbol};
    bits.skip(code.bits);
  }
  return bits.left() == 0;
}

/// The four streams of each of `kBlocks` blocks. Each code's place depends on the one before, so the streams take
/// turns.
template <size_t kBlocks>
class Streams {
 public:
  explicit Streams(std::span<const HuffmanLiterals> blocks) {
    for (size_t i = 0; i < kStreams; ++i) {
      const HuffmanLiterals& block = blocks[i / 4];
      const size_t quarter = (block.out.size() + 3) / 4;
      tables_[i / 4] = block.table;
      bits_[i] = BackwardBits(block.streams[i % 4]);
      out_[i] = block.out.subspan(i % 4 * quarter, i % 4 < 3 ? quarter : std::dynamic_extent);
    }
  }

  /// What is left of one block of `streams`.
  Streams(const Streams<2>& streams, size_t block) : tables_{streams.tables_[block]} {
    std::copy_n(streams.bits_ + 4 * block, 4, bits_);
    std::copy_n(streams.out_ + 4 * block, 4, out_);
  }

  bool decode() {
    while (const size_t steps = safe_steps()) decode_steps(steps);
    if constexpr (kBlocks == 2) return Streams<1>(*this, 0).decode() && Streams<1>(*this, 1).decode();
    for (size_t i = 0; i < kStreams; ++i) {
      if (!finish_stream(*tables_[i / 4], bits_[i], out_[i])) return false;
    }
    return true;
  }

 private:
  friend class Streams<1>;

  static constexpr size_t kStreams = 4 * kBlocks;
  /// A step takes this many codes from one word of each stream.
  static constexpr size_t kStepCodes = BackwardBits::kWordBits / kHuffmanBits;
  static constexpr size_t kMostSteps = 64;
  static constexpr size_t kMostCodes = kMostSteps * kStepCodes;

  /// How many steps are sure to stay within every stream and its literals.
  size_t safe_steps() const {
    size_t codes = kMostCodes;
    for (size_t i = 0; i < kStreams; ++i) {
      codes = std::min(
          {codes, out_[i].size(), static_cast<size_t>(std::max<ptrdiff_t>(bits_[i].left(), 0)) / kHuffmanBits});
    }
    return codes / kStepCodes;
  }

  /// Whole codes are stored at first, which takes one pointer and the fewest instructions. Vector code then picks out
  /// their symbols.
  HWY_NOINLINE void decode_steps(size_t steps) {
    const size_t count = steps * kStepCodes;
    uint16_t codes[kStreams * kMostCodes];
    const HuffmanCode* const tables[2] = {tables_[0]->data(), tables_[kBlocks - 1]->data()};
    unsigned unused_bits = 64 - kHuffmanBits;
    asm("" : "+r"(unused_bits));  // A shift by a register needs no copy of the word.
    for (uint16_t* to = codes; to < codes + count; to += kStepCodes) {
      // A word's lowest bit is never needed. Set, it travels up with the shifts, and so counts the bits that were used:
      // after codes of 2 and 3 bits, abcdefg1 has become fg100000, which ends in five zeros.
      uint64_t words[kStreams];
      HWY_UNROLL(8)
      for (size_t i = 0; i < kStreams; ++i) words[i] = bits_[i].peek() + 1;
      HWY_UNROLL(5)
      for (size_t position = 0; position < kStepCodes; ++position) {
        HWY_UNROLL(8)
        for (size_t i = 0; i < kStreams; ++i) {
          const auto code = load<uint16_t>(tables[i / 4] + (words[i] >> unused_bits));
          words[i] <<= code % 64;
          to[i * kMostCodes + position] = code;
          asm(""
              : "+r"(words[i])
              :
              : "memory");  // Keeps the compiler from gathering codes, for which it lacks registers.
        }
      }
      HWY_UNROLL(8)
      for (size_t i = 0; i < kStreams; ++i) bits_[i].skip(hwy::Num0BitsBelowLS1Bit_Nonzero64(words[i]));
    }
    for (size_t i = 0; i < kStreams; ++i) {
      std::byte* HWY_RESTRICT const out = out_[i].data();
      for (size_t k = 0; k < count; ++k) out[k] = static_cast<std::byte>(codes[i * kMostCodes + k] >> 8);
      out_[i] = out_[i].subspan(count);
    }
  }

  const HuffmanTable* tables_[kBlocks];
  BackwardBits bits_[kStreams];
  std::span<std::byte> out_[kStreams];
};

bool decode_huffman(std::span<const HuffmanLiterals> blocks) {
  if (blocks.size() == 2 && blocks[0].has_four_streams && blocks[1].has_four_streams)
    return Streams<2>(blocks).decode();
  for (const HuffmanLiterals& block : blocks) {
    const bool is_sound = block.has_four_streams
                              ? Streams<1>({&block, 1}).decode()
                              : finish_stream(*block.table, BackwardBits(block.streams[0]), block.out);
    if (!is_sound) return false;
  }
  return true;
}

// Sequences
//
// They pass through three stages, a batch at a time. The first follows the states through the stream, and does no more,
// since each state has to wait for the one before. The second is vector code that finds the sequences' numbers. The
// third copies their bytes, in the time that the first stage of the next batch spends waiting.

constexpr size_t kBatchSequences = 256;

struct SequenceBatch {
  /// After the first stage, these three hold the first four bytes of each number's state.
  alignas(64) uint32_t literal_lengths[kBatchSequences];
  uint32_t match_lengths[kBatchSequences];
  /// Less 3 from the second stage on. From 1 to 3 a value names a recent offset, and otherwise it is the offset plus 3.
  uint32_t offset_values[kBatchSequences];
  /// The extra bits of the three numbers, and after the second stage RecentOffsets::choice_of().
  uint32_t extras[kBatchSequences];
  size_t size = 0;
};

/// A sequence's bits are the extra bits of its offset, match length and literal length, and then those for the next
/// states of the literal length, the match length and the offset.
class SequenceReader {
 public:
  SequenceReader(const SequenceTables& tables, ByteSpan stream) : tables_(&tables), bits_(stream) {
    for (const auto number : {kLiteralLength, kOffset, kMatchLength}) states_[number] = bits_.take(tables.logs[number]);
  }

  bool has_used_all_bits() const { return bits_.left() == 0; }

  /// The first stage, for any sequence but a block's last. Returns false for one that read_whole() has to take.
  HWY_INLINE bool follow(SequenceBatch& batch, size_t index) {
    constexpr uint32_t kMostExtraBits = 30;  // With more, a sequence's bits might not fit one word.
    const auto literal = load<uint32_t>(&state_of(kLiteralLength));
    const auto offset = load<uint32_t>(&state_of(kOffset));
    const auto match = load<uint32_t>(&state_of(kMatchLength));
    batch.literal_lengths[index] = literal;
    batch.offset_values[index] = offset;
    batch.match_lengths[index] = match;
    // One addition sums each byte of the three states. With 4 + 2, 5 + 9 and 6 + 0 state and extra bits, the lowest
    // byte is 26, for all of them, and the highest is 11, for the extra ones.
    const uint32_t sums = literal + offset + match;
    if (HWY_UNLIKELY(sums >= (kMostExtraBits + 1) << 24 || bits_.left() < 0)) return false;
    uint64_t word = bits_.take_unmasked(sums & 0xFF);
    const auto advance = [&](SequenceTables::Number number) HWY_ATTR {
      const SequenceState& state = state_of(number);
      const size_t count = state.state_bits;
      states_[number] = state.next + lowest(word, count);
      word >>= count;
    };
    advance(kOffset);
    advance(kMatchLength);
    advance(kLiteralLength);
    batch.extras[index] = word;
    return true;
  }

  /// Adds the numbers of any sequence. A block's last has no next states.
  void read_whole(SequenceBatch& batch, bool is_last) {
    const auto number_of = [&](const SequenceState& state) HWY_ATTR {
      return low_bits(state.extra_bits) + state.excess + bits_.take(state.extra_bits);
    };
    batch.offset_values[batch.size] = number_of(state_of(kOffset));
    batch.match_lengths[batch.size] = number_of(state_of(kMatchLength));
    batch.literal_lengths[batch.size++] = number_of(state_of(kLiteralLength));
    if (is_last) return;
    for (const auto number : {kLiteralLength, kMatchLength, kOffset}) {
      states_[number] = state_of(number).next + bits_.take(state_of(number).state_bits);
    }
  }

 private:
  using enum SequenceTables::Number;

  HWY_INLINE const SequenceState& state_of(SequenceTables::Number number) const {
    return tables_->states[number][states_[number]];
  }

  const SequenceTables* tables_;
  BackwardBits bits_;
  size_t states_[3];
};

/// Turns what SequenceReader::follow() has kept into numbers.
void add_extra_bits(SequenceBatch& batch) {
  const hn::ScalableTag<uint32_t> d;
  const auto one = hn::Set(d, 1);
  for (size_t i = 0; i < batch.size; i += hn::Lanes(d)) {
    auto bits = hn::Load(d, batch.extras + i);
    HWY_UNROLL(3)
    for (uint32_t* numbers : {batch.literal_lengths, batch.match_lengths, batch.offset_values}) {
      const auto state = hn::Load(d, numbers + i);
      const auto extra_bits = hn::ShiftRight<24>(state) & hn::Set(d, 31);
      const auto mask = (one << extra_bits) - one;
      hn::Store(mask + (hn::ShiftRight<16>(state) & hn::Set(d, 0xFF)) + (bits & mask), d, numbers + i);
      bits = bits >> extra_bits;
    }
  }
}

/// The three most recent offsets. Whether a sequence repeats one cannot be predicted, so they are kept in a vector,
/// with a new offset as the fourth lane, and one shuffle brings the chosen lane to the front. From 10 20 30, choosing
/// the second gives 20 10 30, and a new offset of 7 gives 7 10 20.
class RecentOffsets {
 public:
  explicit RecentOffsets(const std::array<uint32_t, 3>& offsets) : lanes_(hn::LoadN(kLanes, offsets.data(), 3)) {}

  void store(std::array<uint32_t, 3>& offsets) const { hn::StoreN(lanes_, kLanes, offsets.data(), 3); }

  /// Which lane a sequence chooses, from 1 to 4. After no literals, the values 1 and 2 mean the second and the third
  /// offset, and 3 means the first less one.
  static uint32_t choice_of(uint32_t offset_value, uint32_t literal_length) {
    return std::min(std::min(offset_value, 4U) + (literal_length == 0), 4U);
  }

  /// `fresh` is the offset value less 3. For the rare first less one it gives zero, and correct() has to follow.
  HWY_INLINE size_t take(size_t choice, uint32_t fresh) {
    alignas(16) static constexpr uint32_t kOrders[5][4] = {{}, {0, 1, 2, 3}, {1, 0, 2, 3}, {2, 0, 1, 3}, {3, 0, 1, 2}};
    const auto with_fresh = hn::IfThenElse(hn::FirstN(kLanes, 3), lanes_, hn::Set(kLanes, fresh));
    lanes_ = hn::TableLookupLanes(with_fresh, hn::SetTableIndices(kLanes, kOrders[choice]));
    return hn::GetLane(lanes_);
  }

  HWY_INLINE size_t correct() {
    lanes_ = hn::InsertLane(lanes_, 0, hn::ExtractLane(lanes_, 1) - 1);
    return hn::GetLane(lanes_);
  }

 private:
  static constexpr hn::FixedTag<uint32_t, 4> kLanes{};

  hn::Vec<hn::FixedTag<uint32_t, 4>> lanes_;
};

/// The usual sequence is two moves of this size, whose excess the next sequence overwrites.
constexpr size_t kMoveBytes = 32;
static_assert(kMoveBytes <= kLiteralSlackBytes);

/// For more than one move.
HWY_INLINE void copy_long(const uint8_t* from, size_t length, uint8_t* to) {
  size_t done = kMoveBytes;
  do move_bytes<kMoveBytes>(from + done, to + done);
  while ((done += kMoveBytes) < length);
}

/// Copies from `offset` bytes back, and repeats those if they are fewer. May write kRepeatBytes more.
HWY_INLINE void copy_match(size_t offset, size_t length, uint8_t* out) {
  if (HWY_LIKELY(length <= kMoveBytes) && HWY_LIKELY(offset >= length))
    return move_bytes<kMoveBytes>(out - offset, out);
  if (offset < kMoveBytes) {
    repeat_bytes(offset, out);
    if (length <= kRepeatBytes) return;
    const size_t periods = kRepeatBytes / offset * offset;  // More than a move.
    return copy_long(out + kMoveBytes - periods, length - kMoveBytes, out + kMoveBytes);
  }
  move_bytes<kMoveBytes>(out - offset, out);
  copy_long(out - offset, length, out);
}

/// For the last bytes of the content, after which there is no room for excess.
HWY_NOINLINE void copy_exactly(const uint8_t* literals, size_t literal_length, size_t offset, size_t match_length,
                               uint8_t* out) {
  std::memcpy(out, literals, literal_length);
  out += literal_length;
  // Each copy doubles the repeats that the next can draw on.
  for (size_t done = 0, step = 0; done < match_length; done += step) {
    step = std::min(match_length - done, done + offset);
    std::memcpy(out + done, out - offset, step);
  }
}

/// Carries out the sequences of one block.
class SequenceWriter {
 public:
  SequenceWriter(ByteSpan literals, const ZstdContent& content)
      : literals_(reinterpret_cast<const uint8_t*>(literals.data())),
        literals_end_(literals_ + literals.size()),
        begin_(reinterpret_cast<uint8_t*>(content.bytes.data())),
        out_(begin_ + content.size),
        end_(begin_ + content.bytes.size()),
        recent_(content.recent_offsets) {}

  /// Ends the second stage. Returns the room that will be left after the batch, which is negative if it is damaged.
  HWY_INLINE ptrdiff_t prepare(SequenceBatch& batch) const {
    uint32_t literal_bytes = 0;
    uint32_t match_bytes = 0;
    for (size_t i = 0; i < batch.size; ++i) {
      batch.extras[i] = RecentOffsets::choice_of(batch.offset_values[i], batch.literal_lengths[i]);
      batch.offset_values[i] -= 3;
      literal_bytes += batch.literal_lengths[i];
      match_bytes += batch.match_lengths[i];
    }
    return literal_bytes > literals_end_ - literals_ ? -1 : end_ - out_ - literal_bytes - match_bytes;
  }

  /// The third stage, for a batch that fits. With `kHasSlack`, kRepeatBytes of room are left after it.
  template <bool kHasSlack>
  HWY_INLINE bool write(const SequenceBatch& batch, size_t index) {
    const size_t literal_length = batch.literal_lengths[index];
    const size_t match_length = batch.match_lengths[index];
    uint8_t* const match = out_ + literal_length;
    size_t offset = recent_.take(batch.extras[index], batch.offset_values[index]);
    if (HWY_UNLIKELY(offset - 1 >= static_cast<size_t>(match - begin_))) {
      if (offset == 0) offset = recent_.correct();
      if (offset - 1 >= static_cast<size_t>(match - begin_)) return false;
    }
    if (kHasSlack || match_length + kRepeatBytes <= static_cast<size_t>(end_ - match)) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): as prefetch_output(), a call of which g++ would drop here.
      __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(out_) + 2048));
      move_bytes<kMoveBytes>(literals_, out_);
      if (HWY_UNLIKELY(literal_length > kMoveBytes)) copy_long(literals_, literal_length, out_);
      copy_match(offset, match_length, match);
    } else {
      copy_exactly(literals_, literal_length, offset, match_length, out_);
    }
    literals_ += literal_length;
    out_ = match + match_length;
    return true;
  }

  /// Adds the rest of the literals.
  bool finish(ZstdContent& content) const {
    if (literals_end_ - literals_ > end_ - out_) return false;
    content.size = std::copy(literals_, literals_end_, out_) - begin_;
    recent_.store(content.recent_offsets);
    return true;
  }

 private:
  const uint8_t* literals_;
  const uint8_t* literals_end_;
  uint8_t* begin_;
  uint8_t* out_;
  uint8_t* end_;
  RecentOffsets recent_;
};

/// Writes sequences of `ready` while it follows as many into `next`, up to `most`. Returns how many it has written,
/// or nothing for damage. It works on copies, which the compiler can keep in registers.
HWY_NOINLINE std::optional<size_t> write_and_follow(SequenceWriter& kept_writer, const SequenceBatch& ready,
                                                    SequenceReader& kept_reader, SequenceBatch& next, size_t most) {
  SequenceWriter writer = kept_writer;
  SequenceReader reader = kept_reader;
  size_t done = 0;
  for (; done < most && HWY_LIKELY(reader.follow(next, done)); ++done) {
    if (HWY_UNLIKELY(!writer.write<true>(ready, done))) return std::nullopt;
  }
  kept_writer = writer;
  kept_reader = reader;
  return done;
}

bool run_sequences(const SequenceTables& tables, ByteSpan stream, size_t count, ByteSpan literals,
                   ZstdContent& content) {
  SequenceReader reader(tables, stream);
  SequenceWriter writer(literals, content);
  SequenceBatch batches[2]{};
  SequenceBatch* ready = &batches[0];
  SequenceBatch* next = &batches[1];
  for (size_t unread = count; unread > 0 || ready->size > 0; std::swap(ready, next)) {
    const ptrdiff_t room = writer.prepare(*ready);
    if (room < 0) return false;
    const size_t most = std::min(kBatchSequences, unread - (unread > 0));
    const size_t together = static_cast<size_t>(room) >= kRepeatBytes ? std::min(most, ready->size) : 0;
    const std::optional<size_t> done = write_and_follow(writer, *ready, reader, *next, together);
    if (!done) return false;

    for (size_t i = *done; i < ready->size; ++i) {
      if (!writer.write<false>(*ready, i)) return false;
    }
    size_t followed = *done;
    while (followed < most && reader.follow(*next, followed)) ++followed;
    next->size = followed;
    add_extra_bits(*next);
    if (followed < std::min(kBatchSequences, unread)) reader.read_whole(*next, followed + 1 == unread);
    unread -= next->size;
  }
  return reader.has_used_all_bits() && writer.finish(content);
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

bool suits_zstd() { return TAILRACE_CALL(suits_zstd); }

bool decode_huffman(std::span<const HuffmanLiterals> blocks) { return TAILRACE_CALL(decode_huffman, blocks); }

bool run_sequences(const SequenceTables& tables, ByteSpan stream, size_t count, ByteSpan literals,
                   ZstdContent& content) {
  return TAILRACE_CALL(run_sequences, tables, stream, count, literals, content);
}

}  // namespace tailrace::kernels
#endif
