// Writing scans.
#include "api/in_memory.h"
#include "api/write.h"
#include "python/bindings.h"
#include "python/call.h"
#include "python/python_file_system.h"
#include "python/python_io.h"
#include "python/streams.h"

namespace tailrace::python {
namespace {

/// `data` is one Scan, or a list of them for Cube's multi form. Threads and memory that are not given are the scan's.
Summary write_data(const nb::object& data, const Destination& destination, std::string_view format,
                   const Options& options, Count threads, Count memory_limit) {
  const bool multi = nb::isinstance<nb::list>(data);
  const auto planned = multi ? nb::cast<std::vector<PlannedScan>>(data) : std::vector{nb::cast<PlannedScan>(data)};
  std::vector<Scan> scans;
  scans.reserve(planned.size());
  for (const PlannedScan& item : planned) scans.push_back(item.scan);

  const Call call;
  Context context = call.watch(planned.empty() ? Context() : planned.front().context);
  context.threads = static_cast<unsigned>(threads.value_or(context.threads));
  context.memory_limit = memory_limit.value_or(context.memory_limit);
  return call.run([&] {
    if (multi) return write_scans(scans, destination, format, options, context);
    return write_scan(scans.front(), destination, format, options, context);
  });
}

}  // namespace

void bind_writing(nb::module_& module) {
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
}

}  // namespace tailrace::python
