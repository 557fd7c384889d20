#include "exercise.h"

#include <xxhash.h>

#include <atomic>

#include "api/access.h"
#include "api/report.h"
#include "api/write.h"
#include "arrow/c_handle.h"
#include "base/pool.h"
#include "base/sinks.h"
#include "valid_arrow.h"

namespace tailrace::fuzz {
namespace {

/// A few bytes can stand for any number of rows, and reading them all would rightly take long.
constexpr uint64_t kMostRows = 20'000;
constexpr size_t kMostColumns = 64;
constexpr uint64_t kMostBytes = 64 * kMiB;

class CappedAllocator final : public Allocator {
 public:
  void* allocate(size_t size) override {
    if (size > kMostBytes - std::min(held_.load(), kMostBytes)) return nullptr;
    held_ += size;
    return default_allocator()->allocate(size);
  }

  void deallocate(void* data, size_t size) noexcept override {
    held_ -= size;
    default_allocator()->deallocate(data, size);
  }

 private:
  std::atomic<uint64_t> held_ = 0;
};

std::string quoted_name(std::string_view name) {
  std::string text = "\"";
  for (const char letter : name) text.append(letter == '"' ? 2 : 1, letter);
  return text + '"';
}

/// A condition that suits the column, and that encodings answer from their compressed form.
std::string condition_on(const Field& column, uint64_t choice) {
  const Type& type = *column.type;
  const std::string name = quoted_name(column.name);
  const bool first = choice % 2 == 0;
  if (type.kind == Kind::kNumber || type.kind == Kind::kDecimal) return name + (first ? " > 3" : " IN (0, 7, 100)");
  if (type.kind == Kind::kUtf8) return name + (first ? " = 'north'" : " LIKE '%er%'");
  if (type.kind == Kind::kBool) return name + " = TRUE";
  if (type.kind == Kind::kDate || type.kind == Kind::kTimestamp) return name + " < DATE '2000-01-01'";
  return name + " IS NOT NULL";
}

std::vector<uint64_t> scattered_rows(uint64_t rows) {
  std::vector<uint64_t> picked;
  for (uint64_t row = 1; row < std::min(rows, kMostRows); row += 1 + row / 3) picked.push_back(row);
  return picked;
}

enum class Use { kOffsets, kViews, kDictionary, kScattered, kFiltered, kFields, kWritten, kVerified, kCount };

void use_column(const File& file, const Field& column, Use use, uint64_t choice) {
  constexpr const char* kFormats[] = {"ndjson", "csv", "parquet", "vortex", "arrow", "cube-columnar"};
  ScanOptions options{.columns = {{column.name}}, .row_range = {{choice % 3, kMostRows}}};
  if (use == Use::kViews) options.strings = StringLayout::kViews;
  if (use == Use::kDictionary) options.dictionaries = {column.name};
  if (use == Use::kScattered) options.rows = scattered_rows(file.num_rows().value_or(3));
  if (use == Use::kFiltered) options.where = Expr::parse(condition_on(column, choice));
  if (use == Use::kFields && column.type->kind == Kind::kStruct && !column.type->fields.empty()) {
    options.columns = {{column.name + "." + column.type->fields[choice % column.type->fields.size()].name}};
  } else if (use == Use::kFields) {
    options.batch_rows = 700;
  }
  const Scan scan = file.scan(std::move(options), capped_context());
  if (use == Use::kWritten) {
    dump(scan, kFormats[choice % std::size(kFormats)]);
  } else {
    read_all(scan);
  }
}

}  // namespace

Context capped_context() { return {.allocator = std::make_shared<CappedAllocator>()}; }

uint64_t read_all(const Scan& scan) {
  CHandle<ArrowSchema> schema;
  scan.export_schema(schema.get());
  uint64_t rows = 0;
  for (Reader reader = scan.read();;) {
    CHandle<ArrowArray> batch;
    if (!reader.next(batch.get())) return rows;
    require_valid_arrow(*schema, *batch);
    rows += batch->length;
  }
}

std::string dump(const Scan& scan, std::string_view format, const Options& options) {
  const auto sink = std::make_shared<MemorySink>();
  write_scan(scan, {.sink = sink}, format, options, capped_context());
  return std::string(text_of(sink->finish().span()));
}

uint64_t choice_for(ByteSpan input) { return XXH3_64bits(input.data(), input.size()); }

void exercise(const File& file, uint64_t choice) {
  constexpr auto kUses = static_cast<uint64_t>(Use::kCount);
  const auto use = static_cast<Use>(choice % kUses);
  if (use == Use::kVerified && file.num_rows().value_or(UINT64_MAX) <= kMostRows) {
    to_json(inspect(file));
    const std::vector<std::string> problems = verify(file, capped_context()).problems;
    if (!problems.empty()) fail_corrupt("{}", problems.front());
    return;
  }
  std::exception_ptr failure;
  const std::span<const Field> columns = Access::state(file).table->schema().type->fields;
  for (const Field& column : columns.first(std::min(columns.size(), kMostColumns))) {
    try {
      file.statistics(column.name);
      use_column(file, column, use, choice / kUses);
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tailrace::fuzz
