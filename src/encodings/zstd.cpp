// The valid rows in independent Zstandard frames: numbers end to end, or strings each after a 32-bit length.
//   Buffers: [dictionary], the frames. Children: [validity].
#include "codecs/zstd.h"

#include "array/bytes_builder.h"
#include "array/validity.h"
#include "base/limits.h"
#include "encodings/blocks.h"
#include "encodings/serialize.h"
#include "encodings/valid_rows.h"
#include "kernels/integers.h"
#include "kernels/prefetch.h"
#include "kernels/strings.h"

namespace tailrace {
namespace {

enum ZstdField : uint64_t { kZstdDictionarySize = 1, kZstdFrames = 2 };
enum ZstdFrameField : uint64_t { kZstdFrameInflatedSize = 1, kZstdFrameValueCount = 2 };

constexpr const char* kZstdId = "vortex.zstd";

/// An inflated frame. Only one of strings has more than its bytes.
struct Inflated {
  Buffer bytes;
  Vector<uint32_t> starts;
  Vector<uint32_t> lengths;
  bool is_ascii = false;
};

/// The frames of one array. Those that have been inflated but not used to their end are kept for the next rows.
class Frames {
 public:
  /// `width` is that of a number, or 0 for strings.
  Frames(const Node& node, const ArrayPtr& validity, unsigned width) : width_(width) {
    const size_t first = node.metadata().integer(kZstdDictionarySize) == 0 ? 0 : 1;
    if (first == 1) dictionary_ = node.buffer(0);
    if (dictionary_.size() != node.metadata().integer(kZstdDictionarySize))
      node.reject("the dictionary is not of its stated size");
    const std::vector<ProtoReader> messages = node.metadata().messages(kZstdFrames);
    if (node.buffer_count() != first + messages.size()) {
      node.reject("found {} buffers for {} frames", node.buffer_count(), messages.size());
    }
    for (const ProtoReader& message : messages) {
      const uint64_t size = message.integer(kZstdFrameInflatedSize);
      if (size > limits::kValueBytes) fail(ErrorCode::kLimit, "a frame of {} bytes is over 4 GiB", size);
      uint64_t count = message.integer(kZstdFrameValueCount);
      // Releases 0.40 and 0.41 did not record it.
      if (count == 0 && size != 0) {
        count = width != 0 ? size / width : messages.size() == 1 ? valid_count(node, validity) : 0;
      }
      if (width != 0 ? count != size / width || size % width != 0 : count > size / sizeof(uint32_t)) {
        node.reject("a frame of {} bytes cannot hold {} values", size, count);
      }
      index_.add(count);
      frames_.push_back({node.buffer(first + frames_.size()), size});
    }
  }

  const BlockIndex& index() const { return index_; }
  uint64_t inflated_size(size_t frame) const { return frames_[frame].size; }

  /// `keep` says that more will be asked of the frame.
  std::shared_ptr<const Inflated> inflate(size_t frame, bool keep) const {
    const auto slot = kept_.get(frame, inflated_size(frame), keep);
    return {slot, &slot->get([&] { return at_place([] { return kZstdId; }, [&] { return inflate_now(frame); }); })};
  }

 private:
  struct Frame {
    StoredBytes compressed;
    uint64_t size;
  };

  static uint64_t valid_count(const Node& node, const ArrayPtr& validity) {
    return validity && node.size() <= UINT32_MAX ? read_bits(*validity, validity->all_rows()).view().count_set()
                                                 : node.size();
  }

  Inflated inflate_now(size_t index) const {
    const Frame& frame = frames_[index];
    Inflated inflated{zstd_decompress(frame.compressed.all().span(), frame.size, dictionary_.all().span()).finish()};
    if (width_ != 0) return inflated;
    const uint64_t count = index_.values_in(index);
    uint32_t* starts = inflated.starts.extend(count);
    uint32_t* lengths = inflated.lengths.extend(count);
    // Each length says where the next is, so the walk waits for one load after another. Strings of one length, such as
    // keys, need no walk: for as long as their lengths are the average, their places are known.
    const uint64_t stride = count == 0 ? 0 : frame.size / count;
    uint64_t found = 0;
    for (; found < count && sizeof(uint32_t) + load<uint32_t>(inflated.bytes.data() + found * stride) == stride;
         ++found) {
      starts[found] = found * stride + sizeof(uint32_t);
      lengths[found] = stride - sizeof(uint32_t);
    }
    uint64_t at = found * stride;
    for (; found < count && at + sizeof(uint32_t) <= frame.size; ++found) {
      kernels::prefetch(reinterpret_cast<uintptr_t>(inflated.bytes.data()) + at + 1024);
      const auto length = load<uint32_t>(inflated.bytes.data() + at);
      starts[found] = at + sizeof(uint32_t);
      lengths[found] = length;
      at += sizeof(uint32_t) + length;
    }
    if (found != count || at != frame.size) {
      fail_corrupt("the lengths in frame {} do not make {} strings that fill it", index, count);
    }
    inflated.is_ascii = kernels::is_ascii(inflated.bytes.span());
    return inflated;
  }

  unsigned width_;
  StoredBytes dictionary_;
  std::vector<Frame> frames_;
  BlockIndex index_;
  mutable KeptBlocks<Lazy<Inflated>> kept_;
};

/// The valid rows only.
class ZstdNumbersArray final : public Array {
 public:
  ZstdNumbersArray(const TypePtr& type, std::unique_ptr<Frames> frames)
      : Array(kZstdId, with_nullable(type, false), frames->index().value_count()), frames_(std::move(frames)) {}

  Bitmap validity(const Selection&) const override { return {}; }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    frames_->index().for_each(rows, [&](const BlockPart& part) {
      const auto inflated = frames_->inflate(part.block, part.is_unfinished);
      pick_values(inflated->bytes.data(), out.width, part.values, out.from(part.position).data);
    });
  }

 private:
  std::unique_ptr<Frames> frames_;
};

class ZstdStringsArray final : public Array {
 public:
  ZstdStringsArray(const Node& node, const ArrayPtr& validity)
      : Array(kZstdId, node.type(), node.size()),
        frames_(node, validity, 0),
        rows_(kZstdId, validity, node.size(), frames_.index().value_count()) {}

  Bitmap validity(const Selection& rows) const override { return read_validity(rows_.validity(), rows); }

  void append_values(const Selection& rows, Builder& out) const override {
    const ValidRows::Located located = rows_.locate(rows);
    if (located.values.empty()) return out.append_placeholders(rows.size());
    uint64_t done = 0;
    frames_.index().for_each(located.values, [&](const BlockPart& part) {
      // A frame's rows reach up to the first valid row of the next.
      const uint64_t next = part.position + part.values.size();
      const uint64_t end = next < located.values.size() ? located.positions[next] : rows.size();
      const Selection positions = located.positions.slice(part.position, part.values.size()).minus(done);
      append_from_frame(*frames_.inflate(part.block, part.is_unfinished), part.values, positions, end - done,
                        out.as<BytesBuilder>());
      done = end;
    });
  }

  uint64_t variable_bytes(const Selection& rows, Measure measure) const override {
    uint64_t bytes = 0;
    frames_.index().for_each(rows_.locate(rows).values, [&](const BlockPart& part) {
      if (measure == Measure::kAtMost || part.is_whole) {
        bytes += frames_.inflated_size(part.block) - frames_.index().values_in(part.block) * sizeof(uint32_t);
      } else {
        bytes += sum_lengths(*frames_.inflate(part.block, true), part.values);
      }
    });
    return bytes;
  }

 private:
  static uint64_t sum_lengths(const Inflated& frame, const Selection& values) {
    if (values.is_range()) return kernels::sum({&frame.lengths[values[0]], values.size()});
    uint64_t bytes = 0;
    for (uint64_t i = 0; i < values.size(); ++i) bytes += frame.lengths[values[i]];
    return bytes;
  }

  /// The numbers at `positions`. They are copied to `room` unless they lie together.
  static const uint32_t* picked(const Vector<uint32_t>& numbers, const Selection& positions, uint32_t* room) {
    if (positions.is_range()) return numbers.data() + positions.base();
    pick_values(numbers.data(), sizeof(uint32_t), positions, room);
    return room;
  }

  /// A number for each of `count` rows: `numbers` for the `valid` ones, and 0 for the others, if there are any.
  static const uint32_t* spread(const uint32_t* numbers, const Selection& valid, uint64_t count, uint32_t* room) {
    if (valid.size() == count) return numbers;
    std::fill_n(room, count, 0);
    place_values(numbers, sizeof(uint32_t), valid, room);
    return room;
  }

  /// Appends `row_count` rows, of which those at `positions` are the frame's `values`, and the others are null.
  static void append_from_frame(const Inflated& frame, const Selection& values, const Selection& positions,
                                uint64_t row_count, BytesBuilder& out) {
    const bool known_valid = frame.is_ascii || !out.checks_utf8();
    const bool shares = known_valid && out.can_share(frame.bytes.size()) && values.size() >= frame.lengths.size() / 4;
    if (!shares) out.expect_bytes(sum_lengths(frame, values), row_count);
    uint64_t position = 0;
    for (uint64_t first = 0; first < row_count; first += kBlockRows) {
      const uint64_t count = std::min(kBlockRows, row_count - first);
      const Selection valid = positions.within({first, first + count}).minus(first);
      const Selection block = values.slice(position, valid.size());
      position += valid.size();
      uint32_t room[4][kBlockRows];
      const uint32_t* starts = picked(frame.starts, block, room[0]);
      const uint32_t* lengths = picked(frame.lengths, block, room[1]);
      const std::span row_lengths(spread(lengths, valid, count, room[2]), count);
      if (shares) {
        out.append_shared(frame.bytes, spread(starts, valid, count, room[3]), row_lengths);
      } else {
        out.write_scattered(frame.bytes.span(), starts, {lengths, block.size()}, known_valid);
        out.commit(row_lengths, known_valid);
      }
    }
  }

  Frames frames_;
  ValidRows rows_;
};

ArrayPtr parse_zstd(const Node& node) {
  const TypePtr& type = node.type();
  node.expect_type(type->has_number() || type->shape() == Shape::kBytes, "a number, string or binary type");
  ArrayPtr validity = node.expect_with_validity(node.buffer_count(), 0);
  if (type->shape() == Shape::kBytes) return std::make_shared<ZstdStringsArray>(node, validity);
  auto values = std::make_shared<ZstdNumbersArray>(type, std::make_unique<Frames>(node, validity, type->width()));
  return spread_over_valid_rows(type, node.size(), std::move(values), std::move(validity));
}

}  // namespace

extern const Encoding kZstdEncoding{kZstdId, parse_zstd};

StoredNode store_zstd(std::span<const ZstdFrame> frames, StoredValidity validity) {
  ProtoWriter metadata;
  for (const ZstdFrame& frame : frames) {
    metadata.bytes(kZstdFrames, ProtoWriter()
                                    .integer(kZstdFrameInflatedSize, frame.size)
                                    .integer(kZstdFrameValueCount, frame.value_count)
                                    .finish());
  }
  NodeWriter node(kZstdId, metadata.finish());
  for (const ZstdFrame& frame : frames) node.buffer(frame.compressed);
  return node.child(std::move(validity)).finish();
}

}  // namespace tailrace
