// Lazy operators over every string encoding, against a plain row-by-row model.
#include <doctest/doctest.h>

#include <random>

#include "array/value_test.h"
#include "base/resources.h"
#include "expr/like.h"
#include "support/errors.h"
#include "support/simd.h"
#include "support/string_matrix.h"

namespace tailrace::testing {
namespace {

constexpr size_t kFrameValues = 700;

/// Empty, inlined and long strings, some in other scripts.
StringRows random_rows(std::mt19937& random, size_t size, bool nullable) {
  const char* words[] = {"", "a", "river", "https://example.com/", "Zürich", "東京", "\x7f", "twelve bytes"};
  StringRows rows(size);
  for (auto& row : rows) {
    if (nullable && random() % 4 == 0) continue;
    row.emplace();
    for (size_t count = random() % (random() % 50 == 0 ? 40 : 4); count > 0; --count)
      *row += words[random() % std::size(words)];
  }
  return rows;
}

class EqualsRiver final : public ValueTest {
 public:
  EqualsRiver() : ValueTest(working_form({.type = utf8_type(true)})) {}
  std::optional<std::string_view> as_equality() const override { return "river"; }

  Bitmap matches(const Column& values) const override {
    Bitmap bits(values.size, false);
    for (uint64_t i = 0; i < values.size; ++i) bits.set(i, values.string_at(i) == "river");
    return bits;
  }
};

void check_against_model(const ModelledStrings& input) {
  const RowRange all{0, input.rows.size()};
  for (const BytesLayout layout : {BytesLayout::kOffsets32, BytesLayout::kOffsets64, BytesLayout::kViews}) {
    const Field as{.type = utf8_type(true), .form = {.bytes = layout}};
    for (const StoreMode store_mode : {StoreMode::kCached, StoreMode::kNonTemporal}) {
      const Column column = decode(*input.make(), all, as, store_mode);
      CHECK(column.layout == layout);
      // Going through an array again validates the offsets, the views and the text.
      CHECK((rows_of(decode(*column_array(column, as), all, working_form(as))) == input.rows));
    }
  }
  if (all.empty()) return;
  uint64_t bytes = 0;
  for (const auto& row : input.rows) bytes += row.value_or("").size();
  CHECK(input.make()->variable_bytes(all, Measure::kExact) == bytes);
  CHECK(input.make()->variable_bytes(all, Measure::kAtMost) >= bytes);

  const Bitmap passed = input.make()->test(EqualsRiver(), all);
  size_t wrong = 0;
  for (size_t i = 0; i < all.end; ++i) wrong += input.rows[i] && passed[i] != (*input.rows[i] == "river");
  CHECK(wrong == 0);
}

TEST_CASE("the string matrix decodes as the model does") {
  std::mt19937 random(1);
  const auto leaf = [&](std::string_view encoding, size_t size, bool nullable) {
    return string_leaf(encoding, random_rows(random, size, nullable), nullable, kFrameValues);
  };
  size_t cases = 0;
  for_each_in_string_matrix(
      2400, 150, leaf,
      [&](const auto& encoding, const auto& structure, const auto& name, bool nullable, const auto& input) {
        INFO(encoding, " ", structure, " ", name, " nullable ", nullable);
        check_against_model(input);
        ++cases;
      });
  CHECK(cases == 204);
}

ModelledStrings random_stack(std::mt19937& random, int depth) {
  if (depth == 0) {
    const bool nullable = random() % 2 == 0;
    return string_leaf(kStringEncodings[random() % 5], random_rows(random, 1 + random() % 1500, nullable), nullable,
                       kFrameValues);
  }
  ModelledStrings input = random_stack(random, depth - 1);
  const size_t size = input.rows.size();
  if (size == 0) return input;
  const unsigned one_in = 1U << random() % 7;
  const Buffer bits =
      bits_where(size, [&, flipped = random() % 2 == 0](size_t) { return (random() % one_in == 0) != flipped; });
  const size_t begin = random() % size;
  std::vector<uint32_t> indices(random() % 2 == 0 ? 2 * size : 1 + size / 20);
  for (uint32_t& index : indices) index = random() % size;
  switch (random() % 6) {
    case 0: return filtered(input, bits);
    case 1: return sliced(input, {begin, begin + 1 + random() % (size - begin)});
    case 2: return taken(input, indices);
    case 3: return replaced(input, bits, std::nullopt);
    case 4: return replaced(input, bits, "a replacement that is not inlined");
    default: return concatenated({input, random_stack(random, depth / 2), input});
  }
}

TEST_CASE("random stacks of operators decode as the model does") {
  for_each_simd_level([seed = 0]() mutable {
    for (int round = 0; round < 50; ++round) {
      std::mt19937 random(++seed);
      INFO("seed ", seed);
      check_against_model(random_stack(random, 1 + round % 6));
    }
  });
}

TEST_CASE("a few rows of a large array decode little more than themselves") {
  std::mt19937 random(2);
  const StringRows rows = random_rows(random, 100'000, false);
  for (const std::string encoding : kStringEncodings) {
    const auto input = taken(string_leaf(encoding, rows, false, 1000), std::vector<uint32_t>{90'000, 5, 90'000});
    const ResourceScope scope(std::make_shared<Resources>());
    CHECK((rows_of(decode(*input.make(), RowRange{0, 3}, {.type = utf8_type()})) == input.rows));
    CHECK_MESSAGE(current_counters().bytes_allocated < 100 * kKiB, encoding);
  }
}

TEST_CASE("whole blocks of nulls may lie between two strings") {
  StringRows rows(3 * kBlockRows);
  rows.front() = "first";
  rows.back() = "the last, which is not inlined";
  for (const std::string encoding : kStringEncodings) {
    INFO(encoding);
    check_against_model(string_leaf(encoding, rows, true, kFrameValues));
  }
}

TEST_CASE("a search does not walk through codes that the lengths cannot account for") {
  constexpr uint64_t kRows = 4096;
  constexpr uint64_t kCodesPerRow = uint64_t{1} << 30;
  constexpr NumberType kU64 = NumberType::kU64;
  const auto steps_of = [](uint64_t step) {
    return StoredIntegers{kU64, store_sequence(serialize_integer(kU64, 0), serialize_integer(kU64, step))};
  };
  const auto all = [](uint64_t value) { return StoredIntegers{kU64, store_constant(serialize_integer(kU64, value))}; };
  const StoredNode node = store_onpair({.tokens = Buffer::copy_of(bytes_of("aaaaaaaaaaaaaaaa")),
                                        .token_count = 1,
                                        .token_offsets = steps_of(1),
                                        .code_count = kRows * kCodesPerRow,
                                        .codes = all(0),
                                        .code_offsets = steps_of(kCodesPerRow),
                                        .lengths = all(1)});
  const ArrayPtr array = parse_array(node, utf8_type(), kRows);
  CHECK(message_of([&] { array->test(*make_like_test(LikePattern("%b%", std::nullopt)), array->all_rows()); }) ==
        "vortex.onpair: the codes do not expand to the stored lengths");
}

TEST_CASE("text that is not UTF-8 is refused in a valid row, and never exported from a null one") {
  // Together the two rows are a whole character, but neither is by itself.
  const uint32_t offsets[] = {0, 1, 2};
  const auto strings = [&](const TypePtr& type, uint8_t valid) {
    const StoredNode validity = store_bool(Buffer::copy_of(std::as_bytes(std::span(&valid, 1))));
    return parse_array(store_varbin(Buffer::copy_of(bytes_of("é")), stored_integers<uint32_t>(offsets), validity), type,
                       2);
  };
  for (const BytesLayout layout : {BytesLayout::kOffsets32, BytesLayout::kViews}) {
    const Field as{.type = utf8_type(true), .form = {.bytes = layout}};
    CHECK(error_of([&] { decode(*strings(as.type, 0b01), RowRange{0, 2}, as); }) == ErrorCode::kCorrupt);
    CHECK(decode(*strings(as.type, 0b00), RowRange{0, 2}, as).string_at(1) == std::string_view("\0", 1));
    CHECK(decode(*strings(as.type, 0b11), RowRange{0, 2}, {.type = binary_type(true)}).string_at(0) == "\xc3");
  }
}

}  // namespace
}  // namespace tailrace::testing
