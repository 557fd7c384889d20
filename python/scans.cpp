// Planning and running scans: _core.Scan, and the values of its filters.
#include <algorithm>

#include "api/option_text.h"
#include "api/scan_options.h"
#include "python/bindings.h"
#include "python/call.h"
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

/// The value of one of a scan's options, as _query.py has checked it, which it stores in a member of any type.
struct Keyword {
  const ScanOption& option;
  nb::handle value;
  const std::vector<Literal>& params;

  void store_in(std::optional<Expr>& condition) const {
    condition = Expr::parse(nb::cast<std::string_view>(value), params);
  }

  void store_in(StringLayout& layout) const {
    layout = parse_string_layout(nb::cast<std::string_view>(value), option.name);
  }

  /// They come as the bytes of an array, since there may be millions.
  void store_in(std::vector<uint64_t>& rows) const {
    const auto numbers = nb::cast<nb::bytes>(value.attr("tobytes")());
    rows.resize(numbers.size() / sizeof(uint64_t));
    std::copy_n(numbers.c_str(), numbers.size(), reinterpret_cast<char*>(rows.data()));
  }

  template <class T>
  void store_in(std::optional<T>& member) const {
    store_in(member.emplace());
  }

  template <class T>
  void store_in(T& member) const {
    member = nb::cast<T>(value);
  }
};

PlannedScan plan_scan(const File& file, const nb::dict& keywords, const std::vector<Literal>& params, Count threads,
                      Count memory_limit) {
  ScanOptions options;
  for (const auto [name, value] : keywords) {
    const Keyword keyword{scan_option_named(nb::cast<std::string_view>(name)), value, params};
    std::visit([&](auto member) { keyword.store_in(options.*member); }, keyword.option.member);
  }
  return {file.scan(std::move(options)), make_context(threads, memory_limit)};
}

const char* name_for_python(ScanValue value) {
  switch (value) {
    case ScanValue::kNames: return "names";
    case ScanValue::kCount: return "count";
    case ScanValue::kRows: return "rows";
    case ScanValue::kRowRange: return "row range";
    case ScanValue::kColumnValues: return "column values";
    case ScanValue::kNewNames: return "new names";
    case ScanValue::kName:
    case ScanValue::kCondition:
    case ScanValue::kStringLayout: break;
  }
  return "text";
}

nb::dict describe_scan_options() {
  nb::dict options;
  for (const ScanOption& option : all_scan_options()) {
    if (option.audience == ScanAudience::kEngines) continue;
    options[to_str(option.name)] = nb::make_tuple(name_for_python(option.takes()), option.least);
  }
  return options;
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

/// For each of the first `columns`, all its values as text or None.
nb::list column_texts(const PlannedScan& planned, size_t columns) {
  const Call call;
  std::vector<std::vector<std::optional<std::string>>> texts(std::min(columns, column_labels(planned.scan).size()));
  call.run([&] {
    for (RowTexts rows(planned.for_call(call)); rows.advance(UINT64_MAX) != 0;) {
      for (size_t i = 0; i < texts.size(); ++i) std::ranges::move(rows.values(i), std::back_inserter(texts[i]));
    }
  });
  nb::list all;
  for (const auto& column : texts) {
    nb::list values;
    for (const std::optional<std::string>& text : column) values.append(text ? nb::object(to_str(*text)) : nb::none());
    all.append(values);
  }
  return all;
}

std::optional<nb::capsule> next_batch(Batches& batches) {
  Owned<ArrowArray> batch = make_owned<ArrowArray>();
  if (!batches.next(batch.get())) return std::nullopt;
  return to_capsule(std::move(batch));
}

}  // namespace

void bind_scans(nb::module_& module) {
  bind_literals(module);
  module.attr("SCAN_OPTIONS") = describe_scan_options();
  module.def("split_list", split_list);
  module.def("plan_scan", plan_scan, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  nb::class_<PlannedScan>(module, "Scan")
      .def("schema", [](const PlannedScan& planned) { return schema_capsule(planned.scan); })
      .def("columns", [](const PlannedScan& planned) { return column_types(column_labels(planned.scan)); })
      .def("with_layouts",
           [](const PlannedScan& planned, const nb::capsule& requested) {
             return PlannedScan{planned.scan.with_layouts(*from_capsule<ArrowSchema>(requested)), planned.context};
           })
      .def("stream", stream_capsule)
      .def("texts", column_texts)
      .def("count", count_rows)
      .def("splits", list_splits);
  nb::class_<Batches>(module, "Batches").def(nb::init<const PlannedScan&>()).def("next", next_batch);
}

}  // namespace tailrace::python
