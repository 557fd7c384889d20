#include "vortex/splits.h"

#include <doctest/doctest.h>

#include <random>
#include <set>

#include "scan/scan_plan.h"
#include "support/cut_file.h"
#include "support/errors.h"
#include "vortex/file.h"

namespace tailrace::vortex {
namespace {

using testing::cut_file;
using Ends = std::vector<uint64_t>;

Ends random_ends(std::mt19937& random, uint64_t rows, size_t count) {
  std::set<uint64_t> ends;
  for (size_t i = 0; i < count; ++i) ends.insert(1 + random() % rows);
  ends.insert(rows);
  return {ends.begin(), ends.end()};
}

Ends split_ends(std::span<const Boundary> boundaries, const SplitRules& rules) {
  const Ends spans = merge_boundaries(boundaries, rules);
  Ends ends;
  for (uint64_t row = 0; row < boundaries.back().row; row = ends.back()) ends.push_back(split_end(spans, row, rules));
  return ends;
}

TEST_CASE("only the boundaries that every selected field has are hard") {
  const Buffer bytes =
      cut_file({{7608, 11577, 15045, 17968, 18934, 20000}, {188, 7608, 17957, 17968, 19954, 20000}}, false);
  const auto file = File::open({bytes, "example"});
  const auto ends_for = [&](const std::vector<ColumnPath>& paths) {
    return split_ends(collect_boundaries(file->root_layout(), paths), {});
  };
  CHECK((ends_for({{0}, {1}}) == Ends{7608, 17968, 20000}));
  CHECK((ends_for({{1}}) == Ends{188, 7608, 17957, 17968, 19954, 20000}));
  CHECK((ends_for({}) == Ends{20000}));
}

TEST_CASE("merging covers the rows, keeps hard boundaries, and leaves no needless sliver") {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    INFO("round ", round);
    const SplitRules rules{.least_rows = 1 + random() % 300, .most_rows = 1 + random() % 3000};
    const uint64_t least = std::min(rules.least_rows, rules.most_rows);
    const uint64_t rows = 1 + random() % 10'000;
    std::vector<Boundary> boundaries;
    std::set<uint64_t> hard{0};
    for (const uint64_t row : random_ends(random, rows, random() % 200)) {
      boundaries.push_back({.row = row, .hard = row == rows || random() % 20 == 0});
      if (boundaries.back().hard) hard.insert(row);
    }

    const Ends ends = split_ends(boundaries, rules);
    CHECK(ends.back() == rows);
    CHECK(std::includes(ends.begin(), ends.end(), ++hard.begin(), hard.end()));
    size_t wrong = 0;
    for (uint64_t begin = 0; const uint64_t end : ends) {
      wrong += end <= begin || end - begin > rules.most_rows;
      begin = end;
    }
    // A span is short only between hard boundaries, or where joining it to a neighbour would pass the maximum.
    const Ends spans = merge_boundaries(boundaries, rules);
    for (size_t i = 0; i < spans.size(); ++i) {
      const uint64_t begin = i == 0 ? 0 : spans[i - 1];
      if (spans[i] - begin >= least) continue;
      const uint64_t previous_begin = i < 2 ? 0 : spans[i - 2];
      const bool could_join_next = !hard.contains(spans[i]) && spans[i + 1] - begin <= rules.most_rows;
      const bool could_join_previous =
          hard.contains(spans[i]) && !hard.contains(begin) && spans[i] - previous_begin <= rules.most_rows;
      wrong += could_join_next || could_join_previous;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("soft boundaries are kept where a split would hold too many bytes") {
  const Boundary boundaries[] = {{10, 60, false}, {20, 30, false}, {30, 30, false}, {40, 500, false}, {50, 1, true}};
  CHECK((merge_boundaries(boundaries, {}) == Ends{50}));
  CHECK((merge_boundaries(boundaries, {.most_bytes = 100}) == Ends{20, 30, 40, 50}));
}

/// Makes a file be read, where bytes in memory would be borrowed.
class BufferSource final : public Source {
 public:
  BufferSource(Buffer bytes, Coalescing coalescing) : bytes_(std::move(bytes)), coalescing_(coalescing) {}

  uint64_t size() const override { return bytes_.size(); }
  Coalescing coalescing() const override { return coalescing_; }

  void read(std::span<const Range> ranges) const override {
    for (const Range& range : ranges)
      copy_bytes(range.destination.data(), bytes_.data() + range.offset, range.destination.size());
  }

 private:
  Buffer bytes_;
  Coalescing coalescing_;
};

/// Decodes the scan, checks that its rows are `expected`, and returns the length of each batch.
Ends check_scan(const ScanPlan& plan, Scheduler& scheduler, const Ends& expected) {
  const ResourceScope scope(scheduler.resources());
  Ends lengths;
  size_t done = 0;
  size_t wrong = 0;
  for (const auto stream = plan.start(scheduler); const auto batch = stream->next();) {
    REQUIRE(done + batch->rows <= expected.size());
    for (size_t c = 0; c < batch->columns.size(); ++c) {
      const Column column = decode(*batch->columns[c], RowRange{0, batch->rows}, plan.schema().type->fields[c]);
      for (uint64_t i = 0; i < batch->rows; ++i) wrong += column.values.as<uint64_t>()[i] != expected[done + i] + c;
    }
    lengths.push_back(batch->rows);
    done += batch->rows;
  }
  CHECK(done == expected.size());
  CHECK(wrong == 0);
  return lengths;
}

Ends all_rows(uint64_t count) {
  Ends rows(count);
  for (uint64_t row = 0; row < count; ++row) rows[row] = row;
  return rows;
}

TEST_CASE("no chunk is read or decoded twice, however the columns are cut") {
  constexpr uint64_t kRows = 250'000;
  std::mt19937 random(2);
  for (int round = 0; round < 8; ++round) {
    const std::vector<Ends> cuts{random_ends(random, kRows, 0), random_ends(random, kRows, 5),
                                 random_ends(random, kRows, 60)};
    const Buffer bytes = cut_file(cuts, true);
    const auto source = std::make_shared<BufferSource>(bytes, Source::Coalescing{.max_gap = round % 2U});
    const auto file = File::open({source, "cut"});
    Scheduler scheduler({.threads = 1 + round / 2U, .memory_limit = round % 3 == 0 ? kKiB : 0});
    check_scan(ScanPlan(file, {}), scheduler, all_rows(kRows));
    const Counters& counters = scheduler.resources()->counters();
    CHECK(counters.segments_decoded == cuts[0].size() + cuts[1].size() + cuts[2].size());
    CHECK(counters.bytes_read <= bytes.size());
    CHECK(counters.live_bytes == 0);
  }
}

TEST_CASE("a few rows read only the pages that hold them, and are joined into one batch") {
  const Buffer bytes = cut_file({{200'000, 400'000}, {400'000}}, true);
  const auto file = File::open({std::make_shared<BufferSource>(bytes, Source::Coalescing()), "cut"});
  const Ends rows{3, 120'000, 199'999, 200'000, 399'999};
  Scheduler scheduler({});
  check_scan(ScanPlan(file, {.rows = std::make_shared<Ends>(rows)}), scheduler, rows);
  CHECK(scheduler.resources()->counters().bytes_read < 64 * kKiB);
  CHECK(check_scan(ScanPlan(File::open({bytes, "mapped"}), {.rows = std::make_shared<Ends>(rows)}), scheduler, rows)
            .size() == 1);
}

TEST_CASE("row numbers apply before the limit, and batches have the length asked for") {
  const auto file = File::open({cut_file({{4, 9, 30}, {11, 30}}, false), "cut"});
  Scheduler scheduler({});
  const ScanPlan plan(
      file,
      {.deleted_rows = std::make_shared<Ends>(Ends{0, 3, 4, 10}), .row_range = {2, 20}, .limit = 8, .batch_rows = 3});
  CHECK((check_scan(plan, scheduler, {2, 5, 6, 7, 8, 9, 11, 12}) == Ends{3, 3, 2}));
  CHECK(plan.count(scheduler) == 8);
  for (const Ends& wrong : {Ends{2, 2}, Ends{5, 1}, Ends{30}}) {
    CHECK(testing::error_of([&] { ScanPlan(file, {.rows = std::make_shared<Ends>(wrong)}); }) ==
          ErrorCode::kInvalidArgument);
  }
}

}  // namespace
}  // namespace tailrace::vortex
