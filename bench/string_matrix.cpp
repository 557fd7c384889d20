// Times the string matrix that yardstick/string-matrix/README.md defines. Given the reference program's CSV, it also
// prints each ratio to that, and their geometric means.
#include <fmt/base.h>

#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "support/string_matrix.h"
#include "timing.h"

namespace {

using namespace tailrace;
using namespace tailrace::testing;

struct Times {
  double offsets = 0;
  double views = 0;
};

/// By the first four cells of each line. The bar for offsets is the better of the reference's two routes.
std::map<std::string, Times> read_reference(const char* path) {
  std::map<std::string, Times> times;
  std::ifstream file(path);
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::vector<std::string> cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
    times[format("{},{},{},{}", cells.at(0), cells.at(1), cells.at(2), cells.at(3))] = {
        std::min(std::stod(cells.at(6)), std::stod(cells.at(8))), std::stod(cells.at(7))};
  }
  return times;
}

ModelledStrings leaf(std::string_view encoding, size_t size, bool nullable) {
  StringRows rows(size);
  for (size_t i = 0; i < size; ++i) {
    if (!nullable || i % 3 != 0) rows[i] = format("https://example.com/common/path/{:06}/shared-suffix", i);
  }
  return string_leaf(encoding, rows, nullable, 8192);
}

double time_export(const ModelledStrings& input, BytesLayout layout) {
  const Field as{.type = utf8_type(true), .form = {.bytes = layout}};
  const auto run = [&] { return decode(*input.make(), RowRange{0, input.rows.size()}, as); };
  if (rows_of(run()) != input.rows) throw std::logic_error("the export is wrong");
  return bench::median_microseconds(run);
}

struct Ratios {
  std::vector<double> values;

  void print(const char* label) const {
    double logarithms = 0;
    for (const double ratio : values) logarithms += std::log(ratio);
    fmt::println("{}: {} ratios, geometric mean {:.3f}, worst {:.2f}", label, values.size(),
                 std::exp(logarithms / values.size()), std::ranges::max(values));
  }
};

}  // namespace

int main(int argc, char** argv) {
  const auto reference = argc > 1 ? read_reference(argv[1]) : std::map<std::string, Times>();
  Ratios all;
  Ratios decoding;
  fmt::println("encoding,structure,operator,validity,offsets_us,views_us,offsets_ratio,views_ratio");
  for_each_in_string_matrix(
      100'000, 2048, leaf,
      [&](const auto& encoding, const auto& structure, const auto& name, bool nullable, const auto& input) {
        const std::string key = format("{},{},{},{}", encoding, structure, name, nullable ? "nullable" : "non-null");
        const Times ours{time_export(input, BytesLayout::kOffsets32), time_export(input, BytesLayout::kViews)};
        fmt::print("{},{:.1f},{:.1f}", key, ours.offsets, ours.views);
        if (reference.empty()) return fmt::println("");
        for (const double ratio : {ours.offsets / reference.at(key).offsets, ours.views / reference.at(key).views}) {
          fmt::print(",{:.2f}", ratio);
          all.values.push_back(ratio);
          if (encoding != "offset" && encoding != "view") decoding.values.push_back(ratio);
        }
        fmt::println("");
      });
  if (reference.empty()) return 0;
  all.print("all");
  decoding.print("FSST, OnPair and Zstd");
}
