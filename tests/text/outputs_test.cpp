#include <doctest/doctest.h>

#include "api/outputs.h"
#include "array/operators.h"
#include "array/plain.h"
#include "base/sinks.h"
#include "support/errors.h"
#include "support/simd.h"
#include "text/oracle.h"
#include "text/printers.h"
#include "text/random_table.h"

namespace tailrace::testing {
namespace {

using enum NumberType;

/// Those that Cube takes too.
std::vector<Field> flat_fields() {
  std::vector<Field> fields{{"", null_type()}, {"", bool_type(true)}};
  for (const NumberType type : {kU8, kU16, kU32, kU64, kI8, kI16, kI32, kI64, kF32, kF64, kF64}) {
    fields.push_back({"", number_type(type, fields.size() % 2 == 0)});
  }
  for (const int scale : {-3, 0, 2, 7, 8, 15, 16, 39, 40, 90}) {
    for (const int precision : {38, 76}) fields.push_back({"", decimal_type(precision, scale, scale % 2 == 0)});
  }
  for (const TimeUnit unit : {TimeUnit::kNano, TimeUnit::kMicro, TimeUnit::kMilli, TimeUnit::kSecond}) {
    fields.push_back({"", temporal_type(Kind::kTimestamp, unit, true, unit == TimeUnit::kMicro ? "Europe/Oslo" : "")});
  }
  for (const TimeUnit unit : {TimeUnit::kDay, TimeUnit::kMilli})
    fields.push_back({"", temporal_type(Kind::kDate, unit)});
  for (const BytesLayout layout : {BytesLayout::kOffsets32, BytesLayout::kOffsets64, BytesLayout::kViews}) {
    for (const bool nullable : {false, true}) fields.push_back({"", utf8_type(nullable), {.bytes = layout}});
  }
  return fields;
}

std::vector<Field> other_fields() {
  const Field text{"item", utf8_type(true)};
  const Field real{"item", number_type(kF64, true)};
  const Field record{"item",
                     struct_type({{"id", number_type(kI64)}, {"t\"ag", utf8_type()}, {"v", list_type(real)}}, true)};
  return {{"", decimal_type(9, 2), {.decimal_width = 4}},
          {"", decimal_type(18, 9, true), {.decimal_width = 8}},
          {"", temporal_type(Kind::kTime, TimeUnit::kMilli)},
          {"", temporal_type(Kind::kDuration, TimeUnit::kNano, true)},
          {"", binary_type(true)},
          {"", fixed_binary_type(5)},
          {"", struct_type({}, true)},
          {"", list_type(text)},
          {"", list_type({"item", list_type(real, true)}, true)},
          {"", list_type(record, true)},
          {"", fixed_list_type({"item", bool_type(true)}, 3, true)},
          {"", map_type({"key", utf8_type()}, {"value", list_type(text)}, false, true)},
          {"", map_type({"key", number_type(kI8)}, {"value", text.type}, false)},
          record};
}

struct Table {
  Field schema;
  Batch batch;

  Table(std::vector<Field> fields, uint64_t rows, uint64_t seed) : batch{.rows = rows} {
    RandomColumns random(seed);
    for (Field& field : fields) {
      const size_t index = batch.columns.size();
      field.name = format("{}{}", index % 7 == 0 ? "=a \"long\", and\\odd\tname, é, " : "c", index);
      batch.columns.push_back(random.array(field, rows));
    }
    schema = make_schema(std::move(fields));
  }

  /// The same type of table, in which each column is a dictionary, runs or a constant.
  Table coded(uint64_t rows) const {
    Table result = *this;
    result.batch.rows = rows;
    Vector<uint16_t> codes(rows);
    Vector<uint32_t> ends(batch.rows);
    for (uint64_t i = 0; i < rows; ++i) codes[i] = i * i % batch.rows;
    for (uint64_t i = 0; i < batch.rows; ++i) ends[i] = ceil_div((i + 1) * rows, batch.rows);
    const ArrayPtr code_array = fixed_array(number_type(kU16), rows, codes.finish(), 2);
    const ArrayPtr end_array = fixed_array(number_type(kU32), batch.rows, ends.finish(), 4);
    for (size_t i = 0; ArrayPtr& column : result.batch.columns) {
      const ArrayPtr forms[] = {take(column, code_array), run_end_array(column->type(), rows, 0, end_array, column),
                                repeat(select(column, RowRange{0, 1}), rows)};
      column = forms[i++ % std::size(forms)];
    }
    return result;
  }

  std::string expected(std::string_view format_name, const Options& options) const {
    const ArrayPtr rows = struct_array(schema.type, batch.rows, batch.columns);
    const Column table = decode(*rows, rows->all_rows(), text::printed_form(schema));
    const std::string option = options.empty() || options[0].second == "false" ? "" : options[0].first;
    return oracle_write(table, schema, format_name, {option == "big_numbers", option == "spreadsheet"});
  }

  void write(Sink& sink, std::string_view format_name, const Options& options, uint64_t batch_rows,
             Context context) const {
    Scheduler scheduler(std::move(context));
    const ResourceScope scope(scheduler.resources());
    const auto output = output_maker(format_named(format_name), {options, Direction::kOutput})(schema, sink, scheduler);
    for (uint64_t row = 0; row < batch.rows; row += batch_rows) {
      output->write(batch.slice({row, std::min(batch.rows, row + batch_rows)}));
    }
    output->finish();
  }

  /// Compares the output with the oracle's at every SIMD level, with other batches and threads at each.
  void check(std::string_view format_name, const Options& options = {}) const {
    INFO(std::string(format_name));
    const std::string wanted = expected(format_name, options);
    uint64_t batch_rows = UINT32_MAX;
    unsigned threads = 1;
    for_each_simd_level([&] {
      MemorySink sink;
      write(sink, format_name, options, batch_rows, {.threads = threads, .memory_limit = (threads - 1) * 200 * kKiB});
      const Buffer bytes = sink.finish();
      const std::string found(text_of(bytes.span()));
      const size_t same = std::ranges::mismatch(found, wanted).in1 - found.begin();
      const size_t from = same - std::min<size_t>(same, 60);
      CHECK(found.substr(from, 120) == wanted.substr(from, 120));
      batch_rows = batch_rows == UINT32_MAX ? 501 : 7;
      threads += 2;
    });
  }

  void check_plain_formats() const {
    check("ndjson");
    check("json", {{"big_numbers", "string"}});
    check("csv", {{"spreadsheet", "false"}});
    check("csv", {{"spreadsheet", "true"}});
  }

  void check_cube_formats() const {
    for (const char* format_name : {"cube-default", "cube-compact", "cube-columnar"}) check(format_name);
  }
};

TEST_CASE("flat columns are written as the oracle writes them") {
  for (const uint64_t rows : {0, 1, 1500}) {
    const Table table(flat_fields(), rows, rows);
    table.check_plain_formats();
    table.check_cube_formats();
  }
}

TEST_CASE("numbers of every size are written as the oracle writes them") {
  const Table table({{"", number_type(kF64)}, {"", number_type(kI64, true)}, {"", decimal_type(38, 4)}}, 30'000, 2);
  table.check("ndjson");
  table.check("cube-compact");
}

TEST_CASE("dates and times at the ends of days and of four-digit years are written as the oracle writes them") {
  constexpr uint64_t kRows = 3000;
  Table table({}, kRows, 0);
  std::vector<Field> fields;
  std::mt19937_64 random(6);
  for (const TimeUnit unit : {TimeUnit::kNano, TimeUnit::kMicro, TimeUnit::kMilli, TimeUnit::kSecond}) {
    const int64_t first_day = unit == TimeUnit::kNano ? -106'750 : -719'528;
    const int64_t end_day = unit == TimeUnit::kNano ? 106'750 : 2'932'897;
    Vector<int64_t> ticks(kRows);
    for (uint64_t row = 0; row < kRows; ++row) {
      const int64_t any_day = first_day + static_cast<int64_t>(random() % (end_day - first_day));
      const int64_t day = row % 700 != 0 ? any_day : row % 1400 == 0 ? first_day : end_day;
      ticks[row] = day * 86'400 * ticks_per_second(unit) + static_cast<int64_t>(row % 3) - 1;
    }
    fields.push_back({format("c{}", fields.size()), temporal_type(Kind::kTimestamp, unit)});
    table.batch.columns.push_back(fixed_array(fields.back().type, kRows, ticks.finish(), sizeof(int64_t)));
  }
  table.schema = make_schema(std::move(fields));
  table.check("csv");
  table.check("cube-compact");
}

TEST_CASE("nested and other columns are written as the oracle writes them") {
  for (const uint64_t rows : {1, 700}) Table(other_fields(), rows, rows).check_plain_formats();
}

TEST_CASE("dictionaries, runs and constants are written as their values are") {
  std::vector<Field> fields = flat_fields();
  std::erase_if(fields, [](const Field& field) { return field.type->kind == Kind::kDecimal; });
  const Table flat = Table(fields, 150, 3).coded(900);
  flat.check_plain_formats();
  flat.check_cube_formats();
  fields = other_fields();
  Table({fields.begin() + 2, fields.end()}, 150, 4).coded(900).check_plain_formats();
}

class CountingAllocator final : public Allocator {
 public:
  void* allocate(size_t size) override {
    ++allocations;
    bytes += size;
    return operator new(size, std::align_val_t{64});
  }
  void deallocate(void* data, size_t) noexcept override { operator delete(data, std::align_val_t{64}); }

  uint64_t allocations = 0;
  uint64_t bytes = 0;
};

class DiscardingSink final : public Sink {
  void write(ByteSpan) override {}
};

TEST_CASE("allocations do not grow with the rows") {
  const Table once({{"", utf8_type()}, {"", number_type(kF64)}, {"", decimal_type(76, 2)}, {"", number_type(kI32)}},
                   20'000, 5);
  for (const char* format_name : {"ndjson", "csv", "cube-default", "cube-compact", "cube-columnar"}) {
    const auto count = [&](uint64_t repeats) {
      Table table = once;
      table.batch.rows *= repeats;
      for (ArrayPtr& column : table.batch.columns) column = concatenate(column->type(), {repeats, column});
      const auto allocator = std::make_shared<CountingAllocator>();
      DiscardingSink sink;
      const Options options = std::string_view(format_name) == "csv" ? Options{{"spreadsheet", "false"}} : Options{};
      table.write(sink, format_name, options, once.batch.rows, {.allocator = allocator});
      return std::pair(allocator->allocations, allocator->bytes);
    };
    INFO(std::string(format_name));
    CHECK(count(10) == count(2));
  }
}

TEST_CASE("a name that is not UTF-8 is refused before the first byte") {
  Table table({{"", bool_type()}}, 1, 0);
  table.schema = make_schema({{"\xff", bool_type()}});
  for (const char* format_name : {"json", "csv", "cube-default", "cube-columnar"}) {
    MemorySink sink;
    CHECK(error_of([&] { table.write(sink, format_name, {}, 1, {}); }) == ErrorCode::kInvalidArgument);
    CHECK(sink.finish().empty());
  }
}

}  // namespace
}  // namespace tailrace::testing
