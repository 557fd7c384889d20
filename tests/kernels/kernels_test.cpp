// Every family of vector instructions against the obvious scalar code.
#include <doctest/doctest.h>

#include <numeric>
#include <random>
#include <vector>

#include "base/buffer.h"
#include "kernels/fastlanes.h"
#include "kernels/floats.h"
#include "kernels/gather.h"
#include "kernels/integers.h"
#include "kernels/stream_gather.h"
#include "kernels/strings.h"
#include "kernels/symbols.h"
#include "kernels/token_search.h"
#include "support/simd.h"

namespace tailrace::kernels {
namespace {

using testing::for_each_simd_level;

constexpr size_t kSizes[] = {1, 7, 64, 65, 1000};

template <class T>
std::vector<T> random_values(size_t count, uint64_t below = UINT64_MAX) {
  static std::mt19937_64 random(1);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random() % below);
  return values;
}

template <class Check>
void for_each_level_and_size(const Check& check) {
  for_each_simd_level([&] { std::ranges::for_each(kSizes, check); });
}

TEST_CASE("packing follows the worked example of the format") {
  std::vector<uint32_t> values(1024);
  values[100] = 7;
  std::vector<uint32_t> expected(96);
  expected[68] = 0x700;
  std::vector<uint32_t> packed(96);
  pack_blocks(values.data(), 1, 4, 3, packed.data());
  CHECK((packed == expected));
}

TEST_CASE_TEMPLATE("every bit width unpacks to what was packed", U, uint8_t, uint16_t, uint32_t, uint64_t) {
  for_each_simd_level([] {
    for (unsigned bits = 1; bits <= 8 * sizeof(U); ++bits) {
      const auto values = random_values<U>(2048, low_bits(bits));
      std::vector<U> packed(2 * packed_block_bytes(bits) / sizeof(U));
      std::vector<U> unpacked(values.size());
      pack_blocks(values.data(), 2, sizeof(U), bits, packed.data());
      unpack_blocks(packed.data(), 2, sizeof(U), bits, unpacked.data());
      CHECK((unpacked == values));
      std::vector<uint32_t> backwards(values.size());
      std::iota(backwards.rbegin(), backwards.rend(), 77);
      unpack_at(packed.data(), sizeof(U), bits, backwards, 77, unpacked.data());
      CHECK(std::equal(values.rbegin(), values.rend(), unpacked.begin()));
    }
  });
}

TEST_CASE_TEMPLATE("integer kernels agree with scalar code", U, uint8_t, uint16_t, uint32_t, uint64_t) {
  using Signed = std::make_signed_t<U>;
  for_each_level_and_size([](size_t size) {
    const auto values = random_values<U>(size);
    auto added = values;
    auto unfolded = values;
    std::vector<int64_t> wide(2 * size);
    std::vector<uint64_t> marks(ceil_div(size, 64));
    const U span = std::numeric_limits<U>::max() / 3;
    add_constant(added.data(), size, sizeof(U), 200);
    unfold_zigzag(unfolded.data(), size, sizeof(U));
    resize_integers(values.data(), sizeof(U), true, size, wide.data(), 16);
    mark_in_range(values.data(), size, sizeof(U), values[0], span, marks.data());
    size_t wrong = 0;
    for (size_t i = 0; i < size; ++i) {
      wrong += added[i] != static_cast<U>(values[i] + 200);
      wrong += unfolded[i] != static_cast<U>(values[i] % 2 == 0 ? values[i] / 2 : ~(values[i] / 2));
      wrong += load<Int128>(&wide[2 * i]) != static_cast<Signed>(values[i]);
      wrong += (marks[i / 64] >> i % 64 & 1) != (static_cast<U>(values[i] - values[0]) <= span);
    }
    CHECK(wrong == 0);
    CHECK(find_extremes(values.data(), size, sizeof(U), false).max == std::ranges::max(values));
    const U least = std::ranges::min(values, {}, [](U value) { return static_cast<Signed>(value); });
    CHECK(static_cast<int64_t>(find_extremes(values.data(), size, sizeof(U), true).min) == static_cast<Signed>(least));
  });
}

TEST_CASE_TEMPLATE("an index that is negative or too large becomes the greatest", T, uint8_t, int8_t, uint16_t, int32_t,
                   uint64_t, int64_t) {
  for_each_level_and_size([](size_t size) {
    auto values = random_values<T>(size);
    for (size_t i = 0; i < size; i += 3) values[i] = static_cast<T>(i % 100);
    const auto check = [&]<class Index>(std::vector<Index> indices) {
      const Index greatest = to_indices(values.data(), sizeof(T), std::is_signed_v<T>, indices);
      const auto expected = [](T value) { return std::in_range<Index>(value) ? static_cast<Index>(value) : ~Index{0}; };
      CHECK(std::ranges::equal(indices, values, {}, {}, expected));
      CHECK(greatest == std::ranges::max(indices));
    };
    check(std::vector<uint32_t>(size));
    check(std::vector<uint64_t>(size));
  });
}

TEST_CASE("values are scattered, and cleared by bits that start anywhere") {
  for_each_level_and_size([](size_t size) {
    const auto words = random_values<uint64_t>(size / 64 + 2);
    const BitView keep(words.data(), 5, size);
    auto values = random_values<uint32_t>(size);
    std::vector<uint32_t> kept;
    std::vector<uint32_t> positions;
    keep.for_each(true, [&](uint64_t i) {
      kept.push_back(values[i]);
      positions.push_back(i + 9);
    });
    std::vector<uint32_t> scattered(size);
    scatter(kept.data(), sizeof(uint32_t), positions, 9, scattered.data());
    clear_unless(keep, values.data());
    CHECK((scattered == values));
  });
}

TEST_CASE("prefix sums and differences undo each other") {
  for_each_level_and_size([](size_t size) {
    const auto values = random_values<uint32_t>(size, UINT32_MAX);
    std::vector<uint64_t> sums(size + 1, 5);
    std::vector<uint32_t> narrow_sums(size);
    std::vector<uint32_t> differences(size);
    prefix_sum(values, uint64_t{5}, &sums[1]);
    prefix_sum(values, uint32_t{5}, narrow_sums.data());
    CHECK(sums.back() == 5 + sum(values));
    CHECK(std::ranges::equal(narrow_sums, std::span(sums).subspan(1), {}, {},
                             [](uint64_t wide) { return uint32_t(wide); }));
    CHECK(subtract(&sums[1], sums.data(), size, differences.data()));
    CHECK((differences == values));
    CHECK_FALSE(subtract(sums.data(), &sums[1], size, differences.data()));
  });
}

TEST_CASE("gathers and runs move values of every width") {
  for_each_level_and_size([](size_t size) {
    for (const unsigned width : {1, 2, 4, 8, 16, 32}) {
      for (const size_t entries : {3, 8, 9, 16, 29, 300}) {
        const auto table = random_values<uint8_t>(entries * width);
        auto indices = random_values<uint32_t>(size, entries);
        std::ranges::sort(indices);
        std::vector<uint8_t> expected;
        std::vector<uint32_t> ends(entries);
        for (const uint32_t index : indices) {
          expected.insert(expected.end(), table.begin() + index * width, table.begin() + (index + 1) * width);
          ++ends[index];
        }
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        std::vector<uint8_t> gathered(size * width);
        std::vector<uint8_t> expanded(size * width);
        gather(table.data(), entries, width, indices, 0, gathered.data());
        expand_runs(table.data(), width, ends, expanded.data());
        CHECK((gathered == expected));
        CHECK((expanded == expected));
      }
    }
  });
}

TEST_CASE("a streamed gather writes just its values, wherever in a cache line it starts") {
  for_each_level_and_size([](size_t size) {
    constexpr size_t kEntries = 300;
    for (const unsigned width : {8, 16}) {
      const auto table = random_values<std::byte>(kEntries * width);
      const auto indices = random_values<uint32_t>(size, kEntries);
      for (size_t start = 0; start < 64; start += width) {
        Vector<std::byte> expected(start + size * width + 64, std::byte{7});
        Vector<std::byte> streamed(expected.size(), std::byte{7});
        gather(table.data(), kEntries, width, indices, 0, &expected[start]);
        stream_gather(table.data(), width, indices, &streamed[start]);
        finish_streaming();
        CHECK(std::ranges::equal(streamed, expected));
      }
    }
  });
}

TEST_CASE_TEMPLATE("strings are located by their offsets", Offset, uint32_t, uint64_t) {
  for_each_level_and_size([](size_t size) {
    auto offsets = random_values<Offset>(51, UINT32_MAX);
    std::ranges::sort(offsets);
    const auto indices = random_values<uint32_t>(size, offsets.size() - 1);
    std::vector<uint32_t> starts(size);
    std::vector<uint32_t> lengths(size);
    locate_strings(offsets.data(), sizeof(Offset), indices, starts.data(), lengths.data());
    for (size_t i = 0; i < size; ++i) {
      CHECK(starts[i] == offsets[indices[i]]);
      CHECK(lengths[i] == offsets[indices[i] + 1] - starts[i]);
    }
  });
}

TEST_CASE("listed bits are the set ones") {
  for_each_level_and_size([](size_t size) {
    auto words = random_values<uint64_t>(size);
    words[size / 2] = ~uint64_t{0};
    std::vector<uint32_t> expected;
    for (uint32_t i = 0; i < 64 * size; ++i) {
      if (words[i / 64] >> i % 64 & 1) expected.push_back(i);
    }
    Vector<uint32_t> listed(expected.size());
    list_set_bits(words, listed.data());
    CHECK(std::ranges::equal(listed, expected));
    std::vector<uint64_t> gathered(ceil_div(expected.size(), 64));
    gather_bits(words.data(), 0, expected, gathered.data());
    CHECK(gathered[0] == ~uint64_t{0});
  });
}

TEST_CASE("ALP rounds after each multiplication") {
  for_each_level_and_size([](size_t size) {
    std::vector<int64_t> values(size, 35);
    decode_alp(values.data(), size, 8, 14, 12);
    CHECK(std::ranges::count(values, std::bit_cast<int64_t>(0.35)) == size);
  });
}

TEST_CASE("strings are copied and viewed up to the very end of their source") {
  for_each_level_and_size([](size_t size) {
    for (const uint32_t longest : {13, 30, 64, 700}) {
      const auto source = random_values<char>(longest + 50);
      const auto lengths = random_values<uint32_t>(size, longest + 1);
      auto starts = random_values<uint32_t>(size, 50);
      starts[0] = source.size() - lengths[0];
      std::string expected;
      std::string expected_views(16 * size, 0);
      for (size_t i = 0; i < size; ++i) {
        const std::string text(source.data() + starts[i], lengths[i]);
        expected += text;
        store(&expected_views[16 * i], lengths[i]);
        text.copy(&expected_views[16 * i + 4], lengths[i] > 12 ? 4 : 12);
        if (lengths[i] > 12) store(&expected_views[16 * i + 8], uint64_t{starts[i]} << 32 | 9);
      }
      Vector<std::byte> copied(expected.size());
      std::string views(16 * size, 1);
      copy_strings(std::as_bytes(std::span(source)), starts.data(), lengths, copied.data());
      make_views(std::as_bytes(std::span(source)), starts.data(), lengths, 9, 0, views.data());
      CHECK((text_of(copied) == expected));
      CHECK((views == expected_views));
      std::string streamed(expected.size() + longest, '-');
      stream_bytes(copied, reinterpret_cast<std::byte*>(&streamed[longest - 1]));
      CHECK((streamed == std::string(longest - 1, '-') + expected + '-'));
      streamed.assign(3 + expected.size() + kSlackBytes, '-');
      stream_strings(std::as_bytes(std::span(source)), starts.data(), lengths,
                     reinterpret_cast<std::byte*>(&streamed[3]));
      CHECK(streamed.starts_with("---" + expected));
    }
  });
}

TEST_CASE("FSST expands symbols and any run of escapes, and refuses what does not add up") {
  for_each_level_and_size([](size_t size) {
    const auto bytes = random_values<char>(8 * 200);
    auto lengths = random_values<uint8_t>(200, 8);
    for (uint8_t& length : lengths) ++length;
    const FsstSymbols symbols(std::as_bytes(std::span(bytes)), std::as_bytes(std::span(lengths)));
    std::string codes;
    std::string expected;
    for (const uint32_t choice : random_values<uint32_t>(size, 260)) {
      const char literal = choice < 230 ? '\xff' : static_cast<char>(choice);
      codes += choice < 200 ? std::string(1, choice) : std::string{'\xff', literal};
      expected += choice < 200 ? std::string(&bytes[8 * choice], lengths[choice]) : std::string(1, literal);
    }
    Vector<std::byte> out(expected.size());
    CHECK(expand_fsst(symbols, bytes_of(codes), out) == Expansion::kAnyBytes);
    CHECK((text_of(out) == expected));
    CHECK(expand_fsst(symbols, bytes_of(codes + '\xff'), out) == Expansion::kWrongSize);
    CHECK(expand_fsst(symbols, bytes_of(codes + '\xc8'), out) == Expansion::kUnknownCode);
    Vector<std::byte> too_small(expected.size() / 2);
    CHECK(expand_fsst(symbols, bytes_of(codes), too_small) == Expansion::kWrongSize);
  });
}

TEST_CASE("a search of tokens marks those in which the run ends, however the text was cut") {
  const auto letters = random_values<uint8_t>(40 * 16, 5);
  auto lengths = random_values<uint8_t>(40, 3);
  std::string padded(letters.size() + kSlackBytes, 'a');
  for (size_t code = 0; code < lengths.size(); ++code) {
    lengths[code] += code % 4 == 0 ? 14 : 1;
    for (size_t i = 16 * code; i < 16 * code + lengths[code]; ++i) padded[i] = letters[i] == 0 ? '\0' : 'a';
  }
  for_each_level_and_size([&](size_t size) {
    const auto codes = random_values<uint16_t>(size + 300, lengths.size());
    std::string text;
    std::vector<size_t> code_of_byte;
    for (size_t i = 0; i < codes.size(); ++i) {
      text += padded.substr(16 * codes[i], lengths[codes[i]]);
      code_of_byte.resize(text.size(), i);
    }
    for (size_t length = 1; length <= TokenSearch::kLongestNeedle; ++length) {
      const std::string run = text.substr(text.size() / 2, length);
      Bitmap expected(codes.size(), false);
      for (size_t at = text.find(run); at != text.npos; at = text.find(run, at + 1)) {
        expected.set(code_of_byte[at + length - 1], true);
      }
      std::vector<uint32_t> steps(lengths.size());
      TokenSearch search(bytes_of(padded).data(), lengths, run, steps.data());
      Bitmap found;
      for (const auto part : {std::span(codes).first(300), std::span(codes).subspan(300)}) {
        uint64_t words[TokenSearch::kMostCodes / 64];
        search.mark_ends(part, words);
        found.append({words, 0, part.size()});
      }
      CHECK((text_of(found.finish().span()) == text_of(expected.finish().span())));
    }
  });
}

TEST_CASE("rows of UTF-8 may not start inside a character") {
  for_each_simd_level([] {
    const std::string text = std::string(100, 'a') + "é";
    CHECK(is_ascii(bytes_of(text).first(100)));
    CHECK_FALSE(is_ascii(bytes_of(text)));
    CHECK(are_utf8(bytes_of(text), std::vector<uint32_t>{100, 0, 2, 0}));
    CHECK_FALSE(are_utf8(bytes_of(text), std::vector<uint32_t>{101, 1}));
  });
}

}  // namespace
}  // namespace tailrace::kernels
