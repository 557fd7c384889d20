// Times finding the splits of 256 columns, and scans a nested file with soft boundaries merged up to various lengths.
#include <fmt/base.h>

#include <random>

#include "inputs.h"
#include "scan/scan_plan.h"
#include "storage/local.h"
#include "support/cut_file.h"
#include "timing.h"
#include "vortex/file.h"

namespace {

using namespace tailrace;

/// Cold, the layouts have yet to be checked and built; warm, the file has them from an earlier scan.
void time_collection(bool aligned) {
  constexpr uint32_t kColumns = 256;
  constexpr uint64_t kChunks = 16;
  constexpr uint64_t kChunkRows = 65'536;
  std::mt19937 random(1);
  std::vector<std::vector<uint64_t>> cuts(kColumns);
  std::vector<ColumnPath> paths;
  for (std::vector<uint64_t>& ends : cuts) {
    for (uint64_t chunk = 1; chunk <= kChunks; ++chunk) {
      ends.push_back(chunk * kChunkRows - (aligned || chunk == kChunks ? 0 : random() % kChunkRows));
    }
    paths.push_back({static_cast<uint32_t>(paths.size())});
  }
  const Buffer bytes = testing::cut_file(cuts, false);
  const auto open = [&] { return vortex::File::open({bytes, "cut"}); };
  const auto spans = [&](const vortex::File& file) {
    return merge_boundaries(vortex::collect_boundaries(file.root_layout(), paths), {});
  };
  const auto file = open();
  const double cold = bench::median_microseconds([&] {
    auto fresh = open();
    return std::pair(spans(*fresh), fresh);
  });
  const double warm = bench::median_microseconds([&] { return spans(*file); });
  fmt::println("{} columns of {} chunks, {}: {} spans; open {:.0f} us, open and collect {:.0f} us, warm {:.0f} us",
               kColumns, kChunks, aligned ? "aligned" : "misaligned", spans(*file).size(),
               bench::median_microseconds(open), cold, warm);
}

std::shared_ptr<Resources> scan(const std::string& path, uint64_t least_rows) {
  Scheduler scheduler({});
  const ResourceScope scope(scheduler.resources());
  const ScanPlan plan(vortex::File::open(open_local_file(path)), {.split_rules = {.least_rows = least_rows}});
  for (const auto stream = plan.start(scheduler); const auto batch = stream->next();) {
    std::vector<Column> columns;
    for (const Field& field : plan.schema().type->fields) {
      columns.push_back(decode(*batch->columns[columns.size()], RowRange{0, batch->rows}, field));
    }
  }
  return scheduler.resources();
}

}  // namespace

int main(int argc, char** argv) {
  time_collection(true);
  time_collection(false);
  const std::string path = bench::input_path(argc, argv, "seed1/nested.vortex");
  fmt::println("{:>12}{:>8}{:>10}{:>15}{:>9}", "least rows", "splits", "peak MiB", "allocated MiB", "ms");
  for (const uint64_t least_rows : {0, 2048, 4096, 8192, 16'384, 32'768}) {
    const auto resources = scan(path, least_rows);
    const Counters& counters = resources->counters();
    const double time = bench::median_microseconds([&] { return scan(path, least_rows); });
    fmt::println("{:12}{:8}{:10.1f}{:15}{:9.1f}", least_rows, counters.splits.load(),
                 static_cast<double>(counters.peak_bytes) / kMiB, counters.bytes_allocated / kMiB, time / 1000);
  }
}
