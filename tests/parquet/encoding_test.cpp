// The parts of the writer that no reader can see. Whole files are judged in tests/python/test_parquet_writer.py.
#include <doctest/doctest.h>

#include <random>

#include "kernels/pages.h"
#include "parquet/bounds.h"
#include "parquet/integer_encodings.h"
#include "support/simd.h"

namespace tailrace::parquet {
namespace {

using namespace std::string_literals;

std::string text(const Vector<std::byte>& bytes) { return std::string(text_of(bytes.bytes())); }

std::optional<StoredBounds> bounds_of(Order order, const std::vector<std::string>& values) {
  const Leaf leaf{.physical = Physical::kByteArray, .order = order};
  Bounds bounds(leaf);
  bounds.add_strings(std::vector<std::string_view>(values.begin(), values.end()));
  return bounds.stored();
}

TEST_CASE("the hybrid has runs where they pay, and packed groups elsewhere") {
  std::vector<uint8_t> values(17, 3);
  values.insert(values.end(), {1, 2, 0});
  Vector<std::byte> out;
  encode_hybrid(values, 2, out);
  CHECK(text(out) == "\x22\x03\x03\x09\x00"s);
}

TEST_CASE("deltas are packed above the least of them") {
  testing::for_each_simd_level([] {
    const uint32_t values[] = {7, 5, 3, 1, 2};
    Vector<std::byte> out;
    encode_deltas(values, std::size(values), sizeof(uint32_t), out);
    CHECK(text(out) == "\x80\x01\x04\x05\x0E\x03\x02\0\0\0\xC0\0\0\0\0\0\0\0"s);
  });
}

TEST_CASE("the bytes copied for bounds do not grow with the values") {
  const auto bytes_copied = [](size_t value_bytes) {
    const Leaf leaf{.physical = Physical::kByteArray, .order = Order::kBytes};
    Bounds bounds(leaf);
    for (char first = 'a'; first <= 'z'; ++first) {  // Each beats the last, which is the worst case.
      const std::string value = first + std::string(value_bytes, 'x');
      bounds.add_strings(std::vector<std::string_view>(10, value));
    }
    return bounds.bytes_copied();
  };
  CHECK(bytes_copied(100) == 27 * (kBoundBytes + 1));
  CHECK(bytes_copied(kMiB) == bytes_copied(100));
}

TEST_CASE("a long maximum is cut between characters, and raised") {
  const std::string start(60, 'a');
  const struct {
    Order order;
    std::string value;
    std::string min;
    std::string max;
  } cases[] = {
      {Order::kText, start + "abcd", start + "abcd", start + "abcd"},
      {Order::kText, start + "abcde", start + "abcd", start + "abce"},
      {Order::kText, start + "abc\u00e9", start + "abc", start + "abd"},
      {Order::kText, start + "abc\x7fz", start + "abc\x7f", start + "abd"},
      {Order::kText, start + "a\x7f\u20ac", start + "a\x7f", start + "a\u0080"},
      {Order::kText, start + "ab\u043fz", start + "ab\u043f", start + "ab\u0440"},
      {Order::kText, start + "a\ud7ffz", start + "a\ud7ff", start + "a\ue000"},
      {Order::kText, start + "\U0010ffffz", start + "\U0010ffff", start.substr(1) + "b"},
      {Order::kBytes, start + "a\xff\xff\xffz", start + "a\xff\xff\xff", start + "b"},
  };
  for (const auto& c : cases) {
    INFO(c.value);
    const StoredBounds bounds = bounds_of(c.order, {c.value}).value();
    CHECK(bounds.min == c.min);
    CHECK(bounds.max == c.max);
    CHECK(bounds.is_max_exact == (c.max == c.value));
  }
  CHECK_FALSE(bounds_of(Order::kBytes, {std::string(65, '\xff')}));
}

TEST_CASE("bounds are those of the whole values, cut") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::string> values(1 + random() % 6, std::string(random() % 70, 'm'));
    for (std::string& value : values) {
      for (unsigned length = random() % 5; length != 0; --length) value += "\0am\xff"[random() % 4];
    }
    const auto [least, greatest] = std::ranges::minmax(values);
    const StoredBounds bounds = bounds_of(Order::kBytes, values).value();
    CHECK(bounds.min == least.substr(0, kBoundBytes));
    CHECK(bounds.max >= greatest);
    CHECK(bounds.max == bounds_of(Order::kBytes, {greatest})->max);
  }
}

TEST_CASE("the kernels agree with plain loops at every length") {
  testing::for_each_simd_level([] {
    std::mt19937_64 random(2);
    for (size_t count = 1; count < 200; ++count) {
      std::vector<double> values(count);
      std::vector<double> kept;
      Bitmap keep(count, false);
      for (size_t i = 0; i < count; ++i) {
        values[i] = static_cast<double>(random() % 1000);
        keep.set(i, random() % 3 != 0);
        if (keep[i]) kept.push_back(values[i]);
      }
      Vector<double> compacted(kept.size());
      kernels::compact(values.data(), sizeof(double), keep.view(), compacted.data());
      CHECK(std::ranges::equal(compacted, kept));

      const std::string same(count, 'x');
      const std::string longer(2 * count + 1, 'x');
      CHECK(kernels::common_prefix(std::string(longer).replace(count, 1, "y"), longer) == count);
      CHECK(kernels::common_prefix(same, longer) == count);
      CHECK(kernels::count_equal(std::vector<uint8_t>(count, 7), 7) == count);
    }
  });
}

}  // namespace
}  // namespace tailrace::parquet
