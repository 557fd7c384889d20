#include "parquet/integer_encodings.h"

#include <array>
#include <limits>

#include "codecs/protobuf.h"
#include "kernels/pages.h"

namespace tailrace::parquet {
namespace {

using kernels::kDeltaBlock;
using kernels::kDeltaMiniblock;

/// Values are packed eight at a time, which fills whole bytes at any width.
constexpr size_t kGroup = 8;

/// A run costs its own header and value, and a header for the packed groups after it. It must save more bits than that.
constexpr size_t kShortestRunBits = 32;

/// With the width known, every shift is a constant. Overwrites up to 8 bytes after the last group.
template <class T, unsigned kBits>
void pack_groups(const T* values, size_t groups, std::byte* out) {
  for (; groups != 0; --groups, values += kGroup, out += kBits) {
    uint64_t words[kBits / 8 + 1] = {};
#pragma GCC unroll 8
    for (unsigned i = 0; i < kGroup; ++i) {
      const unsigned shift = i * kBits % 64;
      words[i * kBits / 64] |= uint64_t{values[i]} << shift;
      if (shift + kBits > 64) words[i * kBits / 64 + 1] = uint64_t{values[i]} >> (64 - shift) % 64;
    }
#pragma GCC unroll 8
    for (unsigned i = 0; 8 * i < kBits; ++i) store(out + 8 * i, words[i]);
  }
}

template <class T>
constexpr auto kPackers = []<unsigned... kBits>(std::integer_sequence<unsigned, kBits...>) {
  return std::array{pack_groups<T, kBits>...};
}(std::make_integer_sequence<unsigned, 8 * sizeof(T) + 1>());

/// Packs the values, and zeros to fill their last group. Returns the end.
template <class T>
std::byte* pack(std::span<const T> values, unsigned bits, std::byte* out) {
  const size_t groups = values.size() / kGroup;
  kPackers<T>[bits](values.data(), groups, out);
  out += groups * bits;
  if (values.size() % kGroup == 0) return out;
  T last[kGroup] = {};
  std::ranges::copy(values.subspan(groups * kGroup), last);
  kPackers<T>[bits](last, 1, out);
  return out + bits;
}

/// Whether a group's values all equal `value`, with no branch for each.
template <class T>
bool group_equals(const T* group, T value) {
  constexpr size_t kPerWord = sizeof(uint64_t) / sizeof(T);
  const uint64_t repeated = value * (UINT64_MAX / std::numeric_limits<T>::max());
  uint64_t difference = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < kGroup; i += kPerWord) difference |= load<uint64_t>(group + i) ^ repeated;
  return difference == 0;
}

template <class T>
size_t run_end(std::span<const T> values, size_t start) {
  size_t end = start;
  while (end + kGroup <= values.size() && group_equals(&values[end], values[start])) end += kGroup;
  while (end < values.size() && values[end] == values[start]) ++end;
  return end;
}

template <class T>
std::byte* put_packed(std::span<const T> values, unsigned bits, std::byte* out) {
  if (values.empty()) return out;
  return pack(values, bits, put_varint(out, 2 * ceil_div(values.size(), kGroup) + 1));
}

template <class T>
void encode_hybrid_of(std::span<const T> values, unsigned bits, Vector<std::byte>& out) {
  // At worst, each group has a header to itself.
  std::byte* const start = out.room_for(ceil_div(values.size(), kGroup) * (bits + 2) + kMaxVarintBytes);
  std::byte* end = start;
  size_t unwritten = 0;
  // Only the last group may be padded, so a run can start only where a group does.
  for (size_t group = 0; group + kGroup <= values.size();) {
    const size_t length = group_equals(&values[group], values[group]) ? run_end(values, group) - group : 0;
    if (length * bits < kShortestRunBits) {
      group += kGroup;
      continue;
    }
    end = put_packed(values.subspan(unwritten, group - unwritten), bits, end);
    end = put_varint(end, 2 * length);
    store(end, values[group]);
    end += ceil_div(bits, 8);
    unwritten = group += length;
  }
  end = put_packed(values.subspan(unwritten), bits, end);
  out.resize(out.size() + (end - start));
}

/// Writes the `count` differences, up to a block of them, between one more values.
template <class U>
std::byte* put_delta_block(const U* values, size_t count, std::byte* out) {
  using Signed = std::make_signed_t<U>;
  U padded[kDeltaBlock + 1];
  if (count < kDeltaBlock) {
    // Going on by the least difference widens no miniblock, and leaves those that are not needed empty.
    Signed least = std::numeric_limits<Signed>::max();
    for (size_t i = 0; i < count; ++i) least = std::min(least, static_cast<Signed>(values[i + 1] - values[i]));
    std::copy_n(values, count + 1, padded);
    for (size_t i = count; i < kDeltaBlock; ++i) padded[i + 1] = padded[i] + static_cast<U>(least);
    values = padded;
  }

  U deltas[kDeltaBlock];
  std::array<uint8_t, kDeltaBlock / kDeltaMiniblock> bits;
  out = put_varint(out, zigzag_encode(kernels::subtract_neighbours(values, sizeof(U), deltas, bits.data())));
  store(out, bits);
  out += bits.size();
  for (size_t i = 0; i < bits.size(); ++i) out = pack<U>({deltas + i * kDeltaMiniblock, kDeltaMiniblock}, bits[i], out);
  return out;
}

template <class U>
void encode_deltas_of(const U* values, size_t count, Vector<std::byte>& out) {
  constexpr size_t kHeaderBytes = 4 * kMaxVarintBytes;
  constexpr size_t kBlockBytes = kMaxVarintBytes + kDeltaBlock / kDeltaMiniblock + kDeltaBlock * sizeof(U);
  std::byte* const start = out.room_for(kHeaderBytes + ceil_div(count, kDeltaBlock) * kBlockBytes);
  std::byte* end = put_varint(start, kDeltaBlock);
  end = put_varint(end, kDeltaBlock / kDeltaMiniblock);
  end = put_varint(end, count);
  end = put_varint(end, count == 0 ? 0 : zigzag_encode(static_cast<std::make_signed_t<U>>(values[0])));
  for (size_t first = 0; first + 1 < count; first += kDeltaBlock) {
    end = put_delta_block(values + first, std::min(kDeltaBlock, count - 1 - first), end);
  }
  out.resize(out.size() + (end - start));
}

}  // namespace

void encode_hybrid(std::span<const uint8_t> values, unsigned bits, Vector<std::byte>& out) {
  encode_hybrid_of(values, bits, out);
}

void encode_hybrid(std::span<const uint32_t> values, unsigned bits, Vector<std::byte>& out) {
  encode_hybrid_of(values, bits, out);
}

void encode_bits(std::span<const uint32_t> values, Vector<std::byte>& out) {
  pack(values, 1, out.extend(ceil_div(values.size(), kGroup)));
}

void encode_deltas(const void* values, size_t count, unsigned width, Vector<std::byte>& out) {
  if (width == 4) return encode_deltas_of(static_cast<const uint32_t*>(values), count, out);
  encode_deltas_of(static_cast<const uint64_t*>(values), count, out);
}

}  // namespace tailrace::parquet
