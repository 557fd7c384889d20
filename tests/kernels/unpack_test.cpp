// The kernels that read Parquet's pages, each against a plain loop. Spans have their exact size, so that a sanitizer
// sees any access outside them.
#include "kernels/unpack.h"

#include <doctest/doctest.h>

#include <random>
#include <vector>

#include "kernels/pages.h"
#include "kernels/snappy.h"
#include "support/simd.h"

namespace tailrace::testing {
namespace {

using kernels::HybridRun;

void append_packed(std::span<const uint64_t> values, unsigned bits, std::vector<std::byte>& out) {
  const size_t start = out.size();
  out.resize(start + ceil_div(values.size() * bits, 8));
  for (size_t bit = 0; bit < values.size() * bits; ++bit) {
    out[start + bit / 8] |= static_cast<std::byte>((values[bit / bits] >> (bit % bits) & 1) << (bit % 8));
  }
}

std::vector<uint64_t> values_of_bits(size_t count, unsigned bits, std::mt19937_64& random) {
  std::vector<uint64_t> values(count);
  for (uint64_t& value : values) value = random() & low_bits(bits);
  return values;
}

/// The bits of its last word past the end are clear.
Bitmap bits_by_chance(size_t count, unsigned percent, std::mt19937_64& random) {
  Bitmap bits(count, false);
  for (size_t i = 0; i < count; ++i) bits.set(i, random() % 100 < percent);
  return bits;
}

TEST_CASE("any part of a hybrid is read, at every width") {
  for_each_simd_level([] {
    std::mt19937_64 random(1);
    for (unsigned bits = 0; bits <= 32; ++bits) {
      std::vector<std::byte> bytes;
      std::vector<HybridRun> runs;
      std::vector<uint32_t> expected;
      for (unsigned run = 0; run < 12; ++run) {
        const bool is_packed = random() % 2 == 0;
        const auto repeated = static_cast<uint32_t>(random() & low_bits(std::min(bits, 31U)));
        const std::vector<uint64_t> values = is_packed ? values_of_bits(8 * (1 + random() % 20), bits, random)
                                                       : std::vector<uint64_t>(1 + random() % 99, repeated);
        expected.insert(expected.end(), values.begin(), values.end());
        runs.push_back({static_cast<uint32_t>(expected.size()),
                        is_packed ? static_cast<uint32_t>(HybridRun::kPacked + bytes.size()) : repeated});
        if (is_packed) append_packed(values, bits, bytes);
      }
      for (unsigned round = 0; round < 20; ++round) {
        const size_t first = round == 0 ? 0 : random() % expected.size();
        std::vector<uint32_t> found(round == 0 ? expected.size() : random() % (expected.size() - first));
        kernels::read_hybrid(bytes, bits, runs, first, found);
        CHECK(std::equal(found.begin(), found.end(), expected.begin() + first));
      }
      if (bits != 1) continue;
      Bitmap marks = Bitmap::uninitialized(expected.size());
      kernels::read_hybrid_bits(bytes, runs, marks.words());
      for (size_t i = 0; i < expected.size(); ++i) CHECK(marks[i] == (expected[i] == 1));
    }
  });
}

template <class U>
void check_deltas(unsigned bits, std::mt19937_64& random) {
  const std::vector<uint64_t> deltas = values_of_bits(1 + random() % 600, bits, random);
  const uint64_t least = random();
  std::vector<std::byte> bytes;
  append_packed(deltas, bits, bytes);
  std::vector<U> expected(1, random());
  for (const uint64_t delta : deltas) expected.push_back(expected.back() + least + delta);
  std::vector<U> found(expected.size(), expected[0]);
  kernels::add_packed_deltas(bytes, bits, least, deltas.size(), sizeof(U), &found[1]);
  CHECK(found == expected);
}

TEST_CASE("packed deltas add up, and wrap") {
  for_each_simd_level([] {
    std::mt19937_64 random(2);
    for (unsigned bits = 0; bits <= 64; ++bits) {
      check_deltas<uint32_t>(bits, random);
      check_deltas<uint64_t>(bits, random);
    }
  });
}

TEST_CASE("streams of bytes are joined as they were split") {
  for_each_simd_level([] {
    std::mt19937_64 random(3);
    for (const unsigned width : {1, 2, 4, 7, 8}) {
      constexpr size_t kCount = 203;
      std::vector<uint8_t> values(kCount * width);
      for (uint8_t& byte : values) byte = random();
      std::vector<uint8_t> streams(values.size());
      std::vector<uint8_t> found(values.size());
      kernels::split_streams(values.data(), kCount, width, streams.data());
      kernels::join_streams(streams.data(), kCount, width, found.data());
      CHECK(found == values);
    }
  });
}

TEST_CASE("values are expanded to their places, with zeros between") {
  for_each_simd_level([] {
    std::mt19937_64 random(4);
    for (const unsigned width : {1, 2, 4, 8, 16, 32}) {
      for (const unsigned percent : {0, 2, 50, 99, 100}) {
        const Bitmap all = bits_by_chance(4 + random() % 400, percent, random);
        const BitView valid = all.view().slice(3, all.size() - 3);
        std::vector<uint8_t> expected(valid.size() * width);
        std::vector<uint8_t> found(expected.size(), 0xEE);
        size_t next = (valid.size() - valid.count_set()) * width;
        valid.for_each(true, [&](uint64_t place) {
          for (unsigned byte = 0; byte < width; ++byte) found[next++] = expected[place * width + byte] = random();
        });
        kernels::expand_in_place(found.data(), width, valid, valid.count_set());
        CHECK(found == expected);
      }
    }
  });
}

TEST_CASE("bits are extracted and ranked at the marked places") {
  for_each_simd_level([] {
    std::mt19937_64 random(5);
    for (const unsigned percent : {0, 3, 50, 100}) {
      const Bitmap marks = bits_by_chance(700, percent, random);
      const Bitmap bits = bits_by_chance(700, 50, random);
      Bitmap extracted = Bitmap::uninitialized(marks.view().count_set());
      std::vector<uint32_t> ranks(extracted.size());
      kernels::extract_bits(bits.words(), {marks.words(), marks.word_count()}, extracted.words());
      kernels::rank_marks({marks.words(), marks.word_count()}, bits.words(), ranks.data());
      size_t next = 0;
      marks.view().for_each(true, [&](uint64_t place) {
        CHECK(extracted[next] == bits[place]);
        CHECK(ranks[next++] == bits.view().slice(0, place).count_set());
      });
    }
  });
}

/// Elements of every kind, also those that Google's encoder never writes.
struct SnappySample {
  std::vector<std::byte> elements;
  std::vector<std::byte> bytes;

  void add_number(uint64_t number, unsigned width) {
    for (unsigned i = 0; i < width; ++i) elements.push_back(static_cast<std::byte>(number >> (8 * i)));
  }

  void add_literal(std::mt19937_64& random) {
    const unsigned length_bytes = random() % 8 == 0 ? 1 + random() % 4 : 0;
    const size_t length = 1 + random() % (length_bytes == 0 ? 60 : 256);
    add_number((length_bytes == 0 ? length - 1 : 59 + length_bytes) << 2, 1);
    add_number(length - 1, length_bytes);
    for (size_t i = 0; i < length; ++i) elements.push_back(bytes.emplace_back(static_cast<std::byte>(random())));
  }

  void add_copy(std::mt19937_64& random) {
    const unsigned kind = 1 + random() % 3;
    const size_t length = kind == 1 ? 4 + random() % 8 : 1 + random() % 64;
    const size_t offset = 1 + random() % std::min<size_t>(bytes.size(), random() % 2 == 0 ? 70 : 2047);
    add_number(kind | (kind == 1 ? (length - 4) << 2 | offset >> 8 << 5 : (length - 1) << 2), 1);
    add_number(offset, 1U << (kind - 1));
    for (size_t i = 0; i < length; ++i) bytes.push_back(std::byte{bytes[bytes.size() - offset]});
  }
};

TEST_CASE("Snappy's elements are decoded, and must fill the output exactly") {
  for_each_simd_level([] {
    std::mt19937_64 random(6);
    for (const unsigned count : {1, 2, 9, 40, 2000}) {
      SnappySample sample;
      for (unsigned i = 0; i < count; ++i)
        i == 0 || random() % 3 == 0 ? sample.add_literal(random) : sample.add_copy(random);
      std::vector<std::byte> found(sample.bytes.size());
      CHECK(kernels::decode_snappy(sample.elements, found));
      CHECK(bool(found == sample.bytes));
      CHECK(!kernels::decode_snappy(std::span(sample.elements).first(sample.elements.size() - 1), found));
      CHECK(!kernels::decode_snappy(sample.elements, std::span(found).subspan(1)));
    }
  });
}

}  // namespace
}  // namespace tailrace::testing
