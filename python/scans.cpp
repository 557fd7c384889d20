// Planning and running scans: _core.Scan, and the values of its filters.
#include "api/access.h"
#include "python/bindings.h"
#include "python/call.h"
#include "python/python_io.h"
#include "python/streams.h"

namespace tailrace::python {
namespace {

void bind_literals(nb::module_& module) {
  nb::class_<Literal>(module, "Literal")
      .def_static("null", [] { return Literal(); })
      .def_static("boolean", [](bool value) { return Literal(value); })
      .def_static("integer", [](int64_t value) { return Literal(value); })
      .def_static("floating", [](double value) { return Literal(value); })
      .def_static("decimal", [](std::string text) { return Literal(Literal::Decimal{std::move(text)}); })
      .def_static("text", [](std::string_view text) { return Literal(text); })
      .def_static("binary", [](const nb::bytes& bytes) { return Literal(Literal::Binary{to_string(bytes)}); })
      .def_static("date", [](int32_t days) { return Literal(Literal::Date{days}); })
      .def_static("time", [](int64_t nanoseconds) { return Literal(Literal::Time{nanoseconds}); })
      .def_static("timestamp", [](int64_t whole, int64_t nanos) { return Literal(Literal::Timestamp{whole, nanos}); })
      .def_static("duration", [](int64_t whole, int64_t nanos) { return Literal(Literal::Duration{whole, nanos}); })
      .def_static("sequence", [](std::vector<Literal> items) { return Literal(Literal::List{std::move(items)}); });
}

/// Reads the fields of a _query.Query.
ScanOptions to_scan_options(const nb::object& query) {
  ScanOptions options = {
      .columns = nb::cast<std::optional<std::vector<std::string>>>(query.attr("columns")),
      .row_range = nb::cast<std::optional<Range>>(query.attr("row_range")),
      .limit = nb::cast<Count>(query.attr("limit")),
      .strings = static_cast<StringLayout>(nb::cast<int>(query.attr("string_layout"))),
      .dictionaries = nb::cast<std::vector<std::string>>(query.attr("dictionaries")),
      .batch_rows = nb::cast<Count>(query.attr("batch_rows")).value_or(0),
  };
  if (const nb::object rows = query.attr("rows"); !rows.is_none()) {
    const Buffer numbers = borrow_buffer(rows);
    options.rows.emplace(numbers.as<uint64_t>().begin(), numbers.as<uint64_t>().end());
  }
  return options;
}

PlannedScan plan_scan(const File& file, const nb::object& query, const std::vector<Literal>& params,
                      std::vector<std::pair<std::string, Literal>> fill_null) {
  ScanOptions options = to_scan_options(query);
  options.fill_null = std::move(fill_null);
  if (const auto sql = nb::cast<std::optional<std::string>>(query.attr("where"))) {
    options.where = Expr::parse(*sql, params);
  }
  Context context = make_context(nb::cast<Count>(query.attr("threads")), nb::cast<Count>(query.attr("memory_limit")));
  return {file.scan(std::move(options)), std::move(context)};
}

uint64_t count_rows(const PlannedScan& planned) {
  const Call call;
  return call.run([&] { return planned.for_call(call).count(); });
}

std::vector<Range> list_splits(const PlannedScan& planned) {
  const Call call;
  std::vector<Range> ranges;
  for (const Split& split : call.run([&] { return planned.for_call(call).splits(); })) {
    ranges.emplace_back(split.begin, split.end);
  }
  return ranges;
}

std::optional<nb::capsule> next_batch(Batches& batches) {
  CHandle<ArrowArray> batch;
  if (!batches.next(batch.get())) return std::nullopt;
  return to_capsule(std::move(batch));
}

}  // namespace

void bind_scans(nb::module_& module) {
  bind_literals(module);
  module.def("plan_scan", plan_scan);
  nb::class_<PlannedScan>(module, "Scan")
      .def("schema", [](const PlannedScan& planned) { return schema_capsule(planned.scan); })
      .def("columns", [](const PlannedScan& planned) { return column_types(Access::state(planned.scan).schema); })
      .def("with_layouts",
           [](const PlannedScan& planned, const nb::capsule& requested) {
             return PlannedScan{planned.scan.with_layouts(*from_capsule<ArrowSchema>(requested)), planned.context};
           })
      .def("stream", stream_capsule)
      .def("count", count_rows)
      .def("splits", list_splits);
  nb::class_<Batches>(module, "Batches").def(nb::init<const PlannedScan&>()).def("next", next_batch);
}

}  // namespace tailrace::python
