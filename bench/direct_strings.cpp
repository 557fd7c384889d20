// Times a file of one FSST column into Utf8 and Binary, directly and by a detour through views, which is what a reader
// with one canonical layout has to take. The detour exists only here.
#include <fmt/base.h>

#include "array/bytes_builder.h"
#include "inputs.h"
#include "scan/scan_plan.h"
#include "storage/local.h"
#include "timing.h"
#include "vortex/file.h"

namespace {

using namespace tailrace;

Column decode_through_views(const Array& array, RowRange rows, const Field& as) {
  const Column views = decode(array, rows, {.type = as.type, .form = {.bytes = BytesLayout::kViews}});
  BytesBuilder builder(as, rows.size());
  builder.mark_nulls(views.valid_bits());
  builder.append_borrowed(views);
  return builder.finish();
}

std::vector<Column> scan(const std::string& path, const Field& as, bool direct, bool collect) {
  Scheduler scheduler({});
  const ScanPlan plan(vortex::File::open(open_local_file(path, true)), {});
  std::vector<Column> kept;
  for (const auto stream = plan.start(scheduler); const auto batch = stream->next();) {
    if (!collect) kept.clear();
    const RowRange rows{0, batch->rows};
    kept.push_back(direct ? decode(*batch->columns[0], rows, as) : decode_through_views(*batch->columns[0], rows, as));
  }
  return kept;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string path = bench::input_path(argc, argv, "seed1/urls.2025.vortex");
  fmt::println("{:8}{:12}{:>11}{:>11}{:>8}", "type", "batches", "direct ms", "detour ms", "saved");
  for (const TypePtr& type : {utf8_type(true), binary_type(true)}) {
    for (const bool collect : {false, true}) {
      const auto time = [&](bool direct) {
        return bench::median_microseconds([&] { return scan(path, {.type = type}, direct, collect); }) / 1000;
      };
      const double direct = time(true);
      const double detour = time(false);
      fmt::println("{:8}{:12}{:11.2f}{:11.2f}{:7.0f}%", type->to_string(), collect ? "collected" : "one by one", direct,
                   detour, 100 * (1 - direct / detour));
    }
  }
}
