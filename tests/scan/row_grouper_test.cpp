#include "scan/row_grouper.h"

#include <doctest/doctest.h>

#include <random>

#include "array/plain.h"

namespace tailrace {
namespace {

Batch strings_of_lengths(const std::vector<uint64_t>& lengths) {
  Vector<uint64_t> offsets(1, 0);
  for (const uint64_t length : lengths) offsets.push_back(offsets.back() + length);
  Vector<std::byte> bytes(offsets.back(), std::byte{'x'});
  const ArrayPtr ends = fixed_array(number_type(NumberType::kU64), lengths.size() + 1, offsets.finish(), 8);
  return {.columns = {offset_strings_array(binary_type(), ends, bytes.finish())}, .rows = lengths.size()};
}

std::vector<uint64_t> expected_groups(const std::vector<uint64_t>& lengths, GroupLimits limits) {
  const uint64_t fixed = fixed_bytes_per_row(*binary_type());
  std::vector<uint64_t> groups;
  for (size_t begin = 0; begin < lengths.size(); begin += groups.back()) {
    const uint64_t most = std::min<uint64_t>(limits.rows, lengths.size() - begin);
    uint64_t rows = 0;
    for (uint64_t bytes = 0; rows < most && (bytes += fixed + lengths[begin + rows]) <= limits.bytes;) ++rows;
    if (rows < most && rows >= limits.row_multiple) rows -= rows % limits.row_multiple;
    groups.push_back(std::max<uint64_t>(rows, 1));
  }
  return groups;
}

TEST_CASE("the rows that wait count against the budget") {
  MemoryBudget budget(1000, 1);
  const TypePtr type = number_type(NumberType::kI64, true);
  RowGrouper grouper(make_schema({{"n", type}}), {.rows = 200, .bytes = kMiB}, budget, [](const Batch&) {});
  grouper.add({.columns = {null_array(type, 100)}, .rows = 100});
  CHECK(budget.has_room(200));
  CHECK(!budget.has_room(201));
  grouper.flush();
  CHECK(budget.has_room(1000));
}

TEST_CASE("groups are the longest runs within the limits, however the rows are batched") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<uint64_t> lengths(1 + random() % 300);
    for (uint64_t& length : lengths) length = random() % (random() % 20 == 0 ? 900 : 10);
    const Batch table = strings_of_lengths(lengths);
    const GroupLimits limits{.rows = 1 + random() % 80, .bytes = 1 + random() % 1000, .row_multiple = 1 + random() % 4};

    std::vector<uint64_t> groups;
    MemoryBudget budget(0, 1);
    RowGrouper grouper(make_schema({{"text", binary_type()}}), limits, budget, [&](const Batch& group) {
      CHECK(group.bytes >= decoded_bytes(*group.columns[0], RowRange{0, group.rows}, Measure::kExact));
      groups.push_back(group.columns[0]->size());
    });
    for (uint64_t begin = 0, end = 0; begin < table.rows; begin = end) {
      end = std::min(table.rows, begin + 1 + random() % (1 + trial));
      grouper.add(table.slice({begin, end}));
    }
    grouper.flush();
    CHECK(groups == expected_groups(lengths, limits));
    CHECK(grouper.pending_bytes() == 0);
  }
}

TEST_CASE("tiny batches are not kept while their group gathers") {
  constexpr uint64_t kRows = 5000;
  std::vector<Batch> groups;
  const Field schema = make_schema({{"text", binary_type()}});
  MemoryBudget budget(0, 1);
  RowGrouper grouper(schema, {.rows = 2 * kRows, .bytes = kMiB}, budget,
                     [&](Batch group) { groups.push_back(std::move(group)); });
  std::vector<std::weak_ptr<const Array>> given;
  for (uint64_t row = 0; row < kRows; ++row) {
    const Batch batch = strings_of_lengths({row % 7});
    given.push_back(batch.columns[0]);
    grouper.add(batch);
  }
  CHECK(std::ranges::count_if(given, [](const auto& array) { return !array.expired(); }) <= 512);

  grouper.flush();
  REQUIRE(groups.size() == 1);
  const Column column = decode(*groups[0].columns[0], RowRange{0, kRows}, schema.type->fields[0]);
  for (uint64_t row = 0; row < kRows; ++row) REQUIRE(column.string_at(row).size() == row % 7);
}

}  // namespace
}  // namespace tailrace
