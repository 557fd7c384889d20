// Writing scans.
#include "api/file_names.h"
#include "api/in_memory.h"
#include "api/output_stream.h"
#include "api/write.h"
#include "python/bindings.h"
#include "python/call.h"
#include "python/python_file_system.h"
#include "python/python_io.h"
#include "python/streams.h"

namespace tailrace::python {
namespace {

/// What is to be written, and the threads and memory for it.
struct PlannedOutput {
  OutputData data;
  Context context;
};

/// `next` returns a Scan, or None at the end.
std::function<std::optional<Scan>()> scans_from(nb::object next) {
  return [next = share(std::move(next))] {
    return call_python("the data", [&]() -> std::optional<Scan> {
      const nb::object item = (*next)();
      if (item.is_none()) return std::nullopt;
      return nb::cast<const PlannedScan&>(item).scan;
    });
  };
}

/// `data` is a Scan, a pair of one and a function that gives more, or a list of them for Cube's multi form.
PlannedOutput plan_data(const nb::object& data) {
  if (nb::isinstance<nb::list>(data)) {
    const auto planned = nb::cast<std::vector<PlannedScan>>(data);
    CubeResults results;
    results.reserve(planned.size());
    for (const PlannedScan& result : planned) results.push_back(result.scan);
    return {std::move(results), planned.empty() ? Context() : planned.front().context};
  }
  if (nb::isinstance<nb::tuple>(data)) {
    const auto [first, next] = nb::cast<std::pair<PlannedScan, nb::object>>(data);
    return {ScanSequence{first.scan, scans_from(next)}, first.context};
  }
  const auto only = nb::cast<PlannedScan>(data);
  return {only.scan, only.context};
}

/// Threads and memory that are not given are those of the first scan.
PlannedOutput plan_output(const nb::object& data, Count threads, Count memory_limit) {
  PlannedOutput output = plan_data(data);
  output.context.threads = static_cast<unsigned>(threads.value_or(output.context.threads));
  output.context.memory_limit = memory_limit.value_or(output.context.memory_limit);
  return output;
}

Summary write_data(const nb::object& data, const Destination& destination, std::string_view format,
                   const Options& options, Count threads, Count memory_limit) {
  const PlannedOutput output = plan_output(data, threads, memory_limit);
  const Call call;
  return call.run([&] { return write_scan(output.data, destination, format, options, call.watch(output.context)); });
}

/// _core.Chunks.
class Chunks {
 public:
  Chunks(const nb::object& data, std::string_view format, const Options& options, Count threads, Count memory_limit)
      : run_([&](const Call& call) {
          const PlannedOutput output = plan_output(data, threads, memory_limit);
          return OutputStream(output.data, format, options, call.watch(output.context));
        }) {}

  std::optional<nb::bytes> next() {
    std::optional<SharedBytes> chunk;
    run_.pull([&](OutputStream& stream) { return (chunk = stream.next()).has_value(); });
    if (!chunk) return std::nullopt;
    return nb::bytes(chunk->span.data(), chunk->span.size());
  }

 private:
  PulledRun<OutputStream> run_;
};

}  // namespace

void bind_writing(nb::module_& module) {
  module.def("without_compressor_extension",
             [](const nb::bytes& path) { return to_bytes(without_compressor_extension(to_string(path))); });

  module.def(
      "write",
      [](const nb::object& data, const nb::object& store, const nb::bytes& path, const nb::object& write,
         std::string_view format, const Options& options, Count threads, Count memory_limit) {
        Destination destination = {.path = to_string(path), .file_system = to_file_system(store)};
        if (!write.is_none()) {
          destination.sink = python_sink(write, destination.path.empty() ? "the file" : destination.path);
        }
        const Summary summary = write_data(data, destination, format, options, threads, memory_limit);
        return Range(summary.rows, summary.bytes);
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(),
      nb::arg().none());

  module.def(
      "dumps",
      [](const nb::object& data, std::string_view format, const Options& options, Count threads, Count memory_limit) {
        const SharedBytes bytes = gather_bytes([&](std::shared_ptr<Sink> sink) {
          write_data(data, {.sink = std::move(sink)}, format, options, threads, memory_limit);
        });
        return nb::bytes(bytes.span.data(), bytes.span.size());
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());

  nb::class_<Chunks>(module, "Chunks")
      .def(nb::init<const nb::object&, std::string_view, const Options&, Count, Count>(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg().none(), nb::arg().none())
      .def("next", &Chunks::next);
}

}  // namespace tailrace::python
