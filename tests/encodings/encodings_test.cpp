// One suite for every encoding in the registry.
#include <doctest/doctest.h>

#include <functional>
#include <random>
#include <set>

#include "array/operators.h"
#include "array/plain.h"
#include "array/value_test.h"
#include "support/errors.h"
#include "support/samples.h"
#include "support/simd.h"

namespace tailrace::testing {
namespace {

const std::vector<Sample>& samples() {
  static const std::vector<Sample> all = encoding_samples();
  return all;
}

ArrayPtr parse(const Sample& sample) { return parse_array(sample.node, sample.type, kSampleRows); }

/// Checks that `array`, decoded to `form`, holds the sample's values at `rows`.
template <class Rows>
void check_values(const Sample& sample, const Array& array, const Rows& rows, const Form& form = {},
                  StoreMode store_mode = StoreMode::kCached) {
  const Field as{.type = sample.type, .form = form};
  const Field working = working_form(as);
  const Column column =
      decode(*column_array(decode(array, array.all_rows(), as, store_mode), as), array.all_rows(), working);
  REQUIRE(column.size == rows.size());
  for (uint64_t i = 0; i < rows.size(); ++i) {
    const std::string found = describe(column, *sample.type, i);
    if (found != sample.values[rows[i]]) FAIL("row ", rows[i], " is ", found, ", not ", sample.values[rows[i]]);
  }
}

void add_ids(const StoredNode& node, std::set<std::string_view>& ids) {
  ids.insert(node.id);
  for (const StoredNode& child : node.children) add_ids(child, ids);
}

TEST_CASE("every encoding has a sample") {
  std::set<std::string_view> ids;
  for (const Sample& sample : samples()) add_ids(sample.node, ids);
  for (const Encoding* encoding : registered_encodings())
    CHECK_MESSAGE(ids.contains(encoding->id), std::string(encoding->id));
}

/// Ranges that are whole, tiny, across blocks and last, and then a dense and a sparse list.
std::vector<Selection> sample_selections() {
  std::mt19937 random(1);
  std::vector<Selection> selections{RowRange{0, kSampleRows}, RowRange{23, 25}, RowRange{1000, 2050},
                                    RowRange{kSampleRows - 1, kSampleRows}};
  for (const unsigned one_in : {2, 200}) {
    Bitmap mask(kSampleRows, false);
    for (uint64_t row = 0; row < kSampleRows; ++row) mask.set(row, random() % one_in == 0);
    selections.push_back(Selection::from_mask(mask.view()));
  }
  return selections;
}

TEST_CASE("every encoding decodes ranges, masks and indices") {
  const std::vector<Selection> selections = sample_selections();
  std::mt19937 random(2);
  std::vector<uint32_t> indices(300);
  for (uint32_t& index : indices) index = random() % kSampleRows;
  const Buffer index_bytes = Buffer::copy_of(std::as_bytes(std::span(indices)));

  for_each_simd_level([&] {
    for (const Sample& sample : samples()) {
      INFO(std::string(sample.node.id), " of ", sample.type->to_string());
      const ArrayPtr array = parse(sample);
      for (const Selection& rows : selections) check_values(sample, *select(array, rows), rows);
      check_values(sample, *take(array, fixed_array(number_type(NumberType::kU32), indices.size(), index_bytes, 4)),
                   indices);
    }
  });
}

TEST_CASE("every encoding decodes to every form") {
  const Form forms[] = {{.bytes = BytesLayout::kViews, .list = ListLayout::kViews64},
                        {.bytes = BytesLayout::kOffsets64, .list = ListLayout::kOffsets64},
                        {.dictionary = NumberType::kI16}};
  for (const Sample& sample : samples()) {
    INFO(std::string(sample.node.id), " of ", sample.type->to_string());
    const Selection rows = RowRange{5, 1500};
    for (const Form& form : forms) check_values(sample, *select(parse(sample), rows), rows, form);
  }
}

TEST_CASE("every encoding decodes the same values with non-temporal stores") {
  const Selection rows = RowRange{3, kSampleRows};
  for_each_simd_level([&] {
    for (const Sample& sample : samples()) {
      INFO(std::string(sample.node.id), " of ", sample.type->to_string());
      check_values(sample, *select(parse(sample), rows), rows, {}, StoreMode::kNonTemporal);
    }
  });
}

/// Calls `check(sample, array, rows)` for every sample and selection. Each call has a fresh array, since one that has
/// been read much may take other paths.
template <class Check>
void for_each_sample_selection(const Check& check) {
  const std::vector<Selection> selections = sample_selections();
  for (const Sample& sample : samples()) {
    for (const Selection& rows : selections) {
      INFO(std::string(sample.node.id), " of ", sample.type->to_string(), ", ", rows.size(), " rows from ", rows[0]);
      check(sample, *parse(sample), rows);
    }
  }
}

bool is_null(const Sample& sample, uint64_t row) { return sample.values[row] == "null"; }

/// Passes the values that describe() spells as `wanted`.
class EqualsTest final : public ValueTest {
 public:
  EqualsTest(const TypePtr& type, std::string wanted)
      : ValueTest(working_form({.type = type})), wanted_(std::move(wanted)) {}

  Bitmap matches(const Column& values) const override {
    return mark_rows(values.size, [&](uint64_t row) { return describe(values, *field().type, row) == wanted_; });
  }

  std::optional<std::string_view> as_equality() const override {
    if (field().type->shape() != Shape::kBytes) return std::nullopt;
    return wanted_;
  }

 private:
  std::string wanted_;
};

class ContainsTest final : public ValueTest {
 public:
  ContainsTest(const TypePtr& type, std::string needle)
      : ValueTest(working_form({.type = type})), needle_(std::move(needle)) {}

  Bitmap matches(const Column& values) const override {
    return mark_rows(values.size, [&](uint64_t row) {
      return describe(values, *field().type, row).find(needle_) != std::string::npos;
    });
  }

  std::string_view required_substring() const override { return needle_; }

 private:
  std::string needle_;
};

/// One of each kind of test that an encoding of the sample's type may answer without decoding.
std::vector<std::unique_ptr<ValueTest>> tests_for(const Sample& sample) {
  std::vector<std::unique_ptr<ValueTest>> tests;
  const Shape shape = sample.type->shape();
  if (shape != Shape::kBits && shape != Shape::kFixed && shape != Shape::kBytes) return tests;
  for (const uint64_t row : {0, 1, 100}) tests.push_back(std::make_unique<EqualsTest>(sample.type, sample.values[row]));
  if (shape == Shape::kBytes) {
    for (const char* needle : {"aé", "aaaaaaaaa", "b"}) {
      tests.push_back(std::make_unique<ContainsTest>(sample.type, needle));
    }
  }
  if (sample.type->has_integer()) {
    for (const auto& [low, high] : {std::pair(8, 8), std::pair(100, 600), std::pair(-300, 40), std::pair(5, 4)}) {
      tests.push_back(std::make_unique<RangeTest>(sample.type, IntegerRange{Int256(low), Int256(high)}));
    }
  }
  return tests;
}

TEST_CASE("every encoding answers a test as its decoded values do") {
  for_each_sample_selection([](const Sample& sample, const Array& array, const Selection& rows) {
    for (const auto& test : tests_for(sample)) {
      const Bitmap found = array.test(*test, rows);
      const Bitmap expected = test->matches(decode(*parse(sample), rows, test->field()));
      REQUIRE(found.size() == rows.size());
      for (uint64_t i = 0; i < rows.size(); ++i) {
        if (!is_null(sample, rows[i]) && found[i] != expected[i]) FAIL("the answer for row ", rows[i], " differs");
      }
    }
  });
}

TEST_CASE("every encoding that gives codes gives those of its values") {
  std::set<std::string_view> coded_ids;
  for_each_sample_selection([&](const Sample& sample, const Array& array, const Selection& rows) {
    const std::optional<Coded> coded = array.coded(rows, working_form({.type = sample.type}));
    if (!coded) return;
    coded_ids.insert(sample.node.id);
    const Column& entries = coded->dictionary->values;
    REQUIRE(coded->codes.size() == rows.size());
    for (uint64_t i = 0; i < rows.size(); ++i) {
      if (coded->codes[i] >= entries.size) FAIL("the code of row ", rows[i], " is past the entries");
      const bool is_valid = coded->validity.empty() || coded->validity[i];
      const std::string found = is_valid ? describe(entries, *sample.type, coded->codes[i]) : "null";
      if (found != sample.values[rows[i]]) FAIL("row ", rows[i], " is ", found, ", not ", sample.values[rows[i]]);
    }
  });
  CHECK(coded_ids.contains("vortex.dict"));
  CHECK(coded_ids.contains("vortex.runend"));
}

TEST_CASE("every encoding measures the bytes that its decoded values have") {
  for_each_sample_selection([](const Sample& sample, const Array& array, const Selection& rows) {
    if (!has_variable_bytes(*sample.type)) return;
    const Field working = working_form({.type = sample.type});
    const ArrayPtr plain = column_array(decode(*parse(sample), rows, working), working);
    const uint64_t expected = plain->variable_bytes(plain->all_rows(), Measure::kExact);
    CHECK(array.variable_bytes(rows, Measure::kAtMost) >= expected);
    CHECK(array.variable_bytes(rows, Measure::kExact) == expected);
  });
}

std::string failure_of(const Sample& sample) {
  return message_of([&] { decode(*parse(sample), RowRange{0, kSampleRows}, working_form({.type = sample.type})); });
}

TEST_CASE("every encoding refuses surplus buffers and children") {
  for (const Sample& sound : samples()) {
    const std::string id(sound.node.id);
    Sample more_children = sound;
    more_children.node.children.insert(more_children.node.children.end(), 2, sound.node);
    CHECK_MESSAGE(failure_of(more_children).starts_with(id), id);
    Sample more_buffers = sound;
    more_buffers.node.buffers.emplace_back();
    CHECK_MESSAGE(failure_of(more_buffers).starts_with(id), id);
  }
}

TEST_CASE("a cascade is refused before its work can multiply without end") {
  Sample sample = samples().front();
  for (int depth = 2; depth < 16; ++depth) sample.node = {"vortex.ext", "", {}, {sample.node}};
  CHECK(failure_of(sample) == "no error");
  sample.node = {"vortex.ext", "", {}, {sample.node}};
  CHECK(failure_of(sample) == "the encodings of flat values nest over 16 deep");
}

TEST_CASE("the checks of each encoding name it and the fault") {
  using Damage = std::function<void(StoredNode&)>;
  // Of a repeated field, the last counts.
  const auto set_field = [](uint64_t number, uint64_t value) -> Damage {
    return [=](StoredNode& node) { node.metadata += ProtoWriter().present_integer(number, value).finish(); };
  };
  const auto set_byte = [](size_t child, size_t position, uint8_t value) -> Damage {
    return [=](StoredNode& node) {
      Vector<std::byte> bytes;
      bytes.append(node.children[child].buffers[0].all().span());
      bytes[position] = std::byte{value};
      node.children[child].buffers[0] = bytes.finish();
    };
  };
  const struct {
    const char* id;
    Damage damage;
    const char* fault;
  } cases[] = {
      {"fastlanes.delta", set_field(1, 4000), "whole blocks"},
      {"fastlanes.delta", set_field(2, 1024), "offset below 1024"},
      {"fastlanes.for.v2", set_field(1, 1024), "offset below 1024"},
      {"fastlanes.bitpacked.v2", set_field(2, 5), "not unsigned"},
      {"fastlanes.bitpacked.v2", set_byte(0, 2, 1), "no whole number of bits"},
      {"fastlanes.bitpacked.v2", set_byte(0, 9, 0), "bytes, found"},
      {"vortex.patched", set_field(2, 3), "power of two"},
      {"vortex.patched", set_byte(1, 4, 20), "do not ascend"},
      {"vortex.patched", set_byte(1, 16, 99), "claims the patches"},
      {"vortex.patched", set_byte(2, 1, 4), "of a block of 1024"},
      {"vortex.decimal_byte_parts.v2", set_field(1, 1), "not signed"},
      {"vortex.decimal_byte_parts.v2", set_field(2, 7), "children"},
      {"vortex.zstd_buffers", set_field(3, 1), "2 sizes"},
      {"vortex.zstd_buffers", set_field(7, 2), "children beyond"},
      {"vortex.widen", set_field(1, 2), "cannot be widened"},
      {"vortex.elias_fano", set_field(1, 15), "do not fit"},
      {"vortex.elias_fano", set_byte(0, 0, 5), "expected 2100"},
      {"vortex.unary", set_field(1, 2099), "do not hold"},
      {"vortex.parquet.variant", set_byte(1, 6, 'c'), "not in its variant's metadata"},
      {"vortex.parquet.variant", set_byte(2, 0, 4), "no object"},
  };
  for (const auto& row : cases) {
    Sample sample = *std::ranges::find(samples(), row.id, [](const Sample& each) { return each.node.id; });
    row.damage(sample.node);
    const std::string failure = failure_of(sample);
    CHECK_MESSAGE(failure.find(row.fault) != std::string::npos, failure);
    CHECK_MESSAGE(failure.find(row.id) != std::string::npos, failure);
  }
}

}  // namespace
}  // namespace tailrace::testing
