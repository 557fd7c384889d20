// From Arrow IPC bytes to the bytes of a Cube response, with a real request and envelope, over the grid of Cube's own
// benchmark. Times are in microseconds, on one thread. `parse` is opening and validating the IPC, which the others
// include; `oracle` is the tests' writer, which makes an object of every cell. An argument limits the rows.
#include <cstdio>

#include "api/open.h"
#include "api/write.h"
#include "array/bytes_builder.h"
#include "array/plain.h"
#include "arrow/ipc_input.h"
#include "arrow/ipc_output.h"
#include "base/file_bytes.h"
#include "base/sinks.h"
#include "scan/scan_plan.h"
#include "text/oracle.h"
#include "timing.h"

namespace tailrace::bench {
namespace {

enum class Measures : uint8_t { kFloat, kDecimal, kFloatAndTime };

template <class T, class Make>
ArrayPtr generate(const TypePtr& type, uint64_t rows, Make make) {
  Vector<T> values(rows);
  for (uint64_t row = 0; row < rows; ++row) values[row] = static_cast<T>(make(row));
  return fixed_array(type, rows, values.finish(), sizeof(T));
}

ArrayPtr dimension(uint64_t index, uint64_t rows) {
  const Field field{"", utf8_type()};
  BytesBuilder builder(field, rows);
  for (uint64_t row = 0; row < rows; ++row) builder.append(format("dim_{}_{}", index, row % 1000));
  return column_array(builder.finish(), field);
}

ArrayPtr measure(uint64_t index, uint64_t rows, bool as_decimal) {
  if (as_decimal) {
    return generate<Int128>(decimal_type(38, 2), rows, [&](uint64_t row) { return 50 * row * (index + 1); });
  }
  return generate<double>(number_type(NumberType::kF64), rows, [&](uint64_t row) { return 0.5 * row * (index + 1); });
}

class Fixture {
 public:
  Fixture(uint64_t columns, uint64_t rows, Measures measures) : batch_{.rows = rows} {
    const uint64_t dimensions = columns * 6 / 10;
    const uint64_t times = measures == Measures::kFloatAndTime ? 2 : 0;
    for (uint64_t i = 0; i < dimensions; ++i) add(format("dim{}", i), "string", dimension(i, rows));
    for (uint64_t i = 0; i < columns - dimensions - times; ++i) {
      add(format("measure{}", i), "number", measure(i, rows, measures == Measures::kDecimal));
    }
    for (uint64_t i = 0; i < times; ++i) {
      const auto day = [&](uint64_t row) { return (row + i) * 86'400'000; };
      add(format("date{}.day", i), "time",
          generate<int64_t>(temporal_type(Kind::kTimestamp, TimeUnit::kMilli), rows, day));
    }
  }

  Buffer ipc() const {
    MemorySink sink;
    Scheduler scheduler({});
    const auto output = make_ipc_output(make_schema(fields_), {.format = IpcFormat::kStream}, sink, scheduler);
    output->write(batch_);
    output->finish();
    return sink.finish();
  }

  Options options() const {
    return {
        {"request",
         format(R"({{"aliasToMemberNameMap":{{{}}},"annotation":{{{}}},"query":{{}}}})", aliases_, annotation_)},
        {"envelope", R"({"query":{"timezone":"UTC","queryType":"regularQuery"},"requestId":"bench","annotation":{},)"
                     R"("dataSource":"default","dbType":"postgres","external":false,"slowQuery":false})"}};
  }

 private:
  void add(const std::string& name, const char* type, ArrayPtr values) {
    const char* comma = fields_.empty() ? "" : ",";
    aliases_ += format(R"({0}"sales__{1}":"Sales.{1}")", comma, name);
    annotation_ += format(R"({}"Sales.{}":{{"type":"{}"}})", comma, name, type);
    fields_.push_back({"sales__" + name, values->type()});
    batch_.columns.push_back(std::move(values));
  }

  std::vector<Field> fields_;
  Batch batch_;
  std::string aliases_;
  std::string annotation_;
};

/// Every batch as a struct column, which borrows from `ipc`.
std::pair<Field, std::vector<Column>> parse(const Buffer& ipc) {
  const ScanPlan plan(open_ipc({ipc, "the result"}), {});
  const Field form = working_form(plan.schema());
  Scheduler scheduler({});
  std::vector<Column> batches;
  for (const auto stream = plan.start(scheduler); const auto batch = stream->next();) {
    batches.push_back(decode(*struct_array(form.type, batch->rows, batch->columns), RowRange{0, batch->rows}, form));
  }
  return {form, std::move(batches)};
}

Buffer respond(const Buffer& ipc, const char* format_name, const Options& options) {
  const auto sink = std::make_shared<MemorySink>();
  write_scan(open_bytes({ipc, "the result"}, {}).scan(), {sink}, format_name, options, {});
  return sink->finish();
}

/// It is slow enough for one run to tell.
double oracle_microseconds(const Buffer& ipc) {
  const auto start = std::chrono::steady_clock::now();
  const auto [schema, batches] = parse(ipc);
  for (const Column& batch : batches) testing::oracle_write(batch, schema, "cube-compact");
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

void report(uint64_t columns, uint64_t rows, Measures measures) {
  constexpr const char* kNames[] = {"float", "decimal", "time"};
  const Fixture fixture(columns, rows, measures);
  const Buffer ipc = fixture.ipc();
  const Options options = fixture.options();
  std::string line = format("{:8}{:8}{:8}{:10.1f}", kNames[static_cast<size_t>(measures)], columns, rows,
                            median_microseconds([&] { return parse(ipc); }));
  for (const char* format_name : {"cube-compact", "cube-columnar", "cube-default"}) {
    line += format("{:10.1f}", median_microseconds([&] { return respond(ipc, format_name, options); }));
  }
  std::puts(format("{}{:16.1f}", line, oracle_microseconds(ipc)).c_str());
}

}  // namespace
}  // namespace tailrace::bench

int main(int argc, char** argv) {
  using tailrace::bench::Measures;
  const uint64_t most_rows = argc > 1 ? std::stoull(argv[1]) : UINT64_MAX;
  std::puts("members  columns    rows     parse   compact  columnar   default  oracle compact");
  for (const Measures measures : {Measures::kFloat, Measures::kDecimal, Measures::kFloatAndTime}) {
    for (const uint64_t columns : {8, 16, 32, 64}) {
      for (const uint64_t rows : {10, 1000, 10'000, 50'000, 100'000}) {
        if (rows <= most_rows) tailrace::bench::report(columns, rows, measures);
      }
    }
  }
}
