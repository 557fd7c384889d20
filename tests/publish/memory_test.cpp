// The memory limit holds from any input to any output, with what the writers gather counted in it.
#include <doctest/doctest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <random>

#include "api/write.h"
#include "api/write_plan.h"
#include "array/plain.h"
#include "tailrace/file.h"

namespace tailrace::testing {
namespace {

/// Three times `limit` of rows that hardly compress, in 64 partitions that are mixed throughout.
void write_noise(const std::string& path, uint64_t limit) {
  constexpr uint64_t kRows = 65'536;
  const TypePtr type = number_type(NumberType::kU64);
  const Field schema = make_schema({{"k", type}, {"a", type}, {"b", type}, {"c", type}});
  std::mt19937_64 random(1);
  Scheduler scheduler({});
  const std::unique_ptr<Publisher> file = WritePlan({.path = path}, "", {}).start(schema, scheduler);
  for (uint64_t bytes = 0; bytes < 3 * limit; bytes += kRows * fixed_bytes_per_row(*schema.type)) {
    Batch batch{.rows = kRows};
    for (const Field& column : schema.type->fields) {
      Vector<uint64_t> values(kRows);
      for (uint64_t& value : values) value = column.name == "k" ? random() % 64 : random();
      batch.columns.push_back(fixed_array(type, kRows, values.finish(), sizeof(uint64_t)));
    }
    file->write(std::move(batch));
  }
  file->finish();
}

TEST_CASE("a write stays near its memory limit") {
  constexpr uint64_t kLimit = 32 * kMiB;
  std::string folder = std::filesystem::temp_directory_path() / "tailrace-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  const std::pair<const char*, Options> outputs[] = {
      {"vortex", {}}, {"parquet", {}}, {"arrow", {}}, {"csv", {}}, {"parquet", {{"partition_by", "k"}}}};
  for (const std::string input : {"vortex", "parquet", "arrow"}) {
    const std::string path = format("{}/in.{}", folder, input);
    write_noise(path, kLimit);
    for (const auto& [output, options] : outputs) {
      INFO(input, " to ", std::string(output), options.empty() ? std::string() : " partitions");
      const Context context{.threads = 4, .memory_limit = kLimit};
      const Scan scan = File::open(path).scan({}, context);
      write_scan(scan, {.path = folder + "/out"}, output, options, context);
      CHECK(scan.metrics().peak_bytes < 2 * kLimit);
      std::filesystem::remove_all(folder + "/out");
    }
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace tailrace::testing
