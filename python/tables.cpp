// Opening tables, and _core.File.
#include "api/access.h"
#include "api/open.h"
#include "api/options.h"
#include "python/bindings.h"
#include "python/call.h"
#include "python/pyarrow_parquet.h"
#include "python/python_io.h"
#include "python/streams.h"

namespace tailrace::python {
namespace {

/// Calls `open(context, importers)` without the GIL. Text is read to its end there, so Ctrl-C cancels it.
template <class Open>
File open_interruptibly(const Open& open) {
  const Call call;
  const Context context = call.watch(make_context({}, {}));
  return call.run([&] { return open(context, Importers{open_pyarrow_parquet}); });
}

void bind_opening(nb::module_& module) {
  module.def("names_many_files", [](const nb::bytes& location) { return names_many_files(to_string(location)); });

  module.def("list_files", [](const std::vector<nb::bytes>& locations) {
    const std::vector<std::string> names = to_strings(locations);
    nb::list found;
    for (const ListedFile& file : without_gil([&] { return list_files(names); })) {
      found.append(nb::make_tuple(to_bytes(file.path), file.partitions_from));
    }
    return found;
  });

  module.def("open_path", [](const nb::bytes& path, const Options& options) {
    const std::string paths[] = {to_string(path)};
    return open_interruptibly([&](const Context& context, const Importers& importers) {
      return open_paths(paths, options, context, importers);
    });
  });

  module.def(
      "open_files",
      [](const std::vector<std::pair<nb::bytes, size_t>>& listed, const nb::object& open_reader, const nb::bytes& name,
         const Options& options) {
        std::vector<ListedFile> files;
        files.reserve(listed.size());
        for (const auto& [path, partitions_from] : listed) files.push_back({to_string(path), partitions_from});
        const bool memory_map = OptionValues(options, Direction::kInput).boolean("memory_map").value_or(false);
        OpenBytes open = [memory_map](const std::string& path) { return FileBytes::open(path, memory_map); };
        if (!open_reader.is_none()) {
          open = [open_reader = share(open_reader)](const std::string& path) {
            return call_python("cannot open " + path,
                               [&] { return python_bytes((*open_reader)(to_bytes(path)), path); });
          };
        }
        const std::string table = to_string(name);
        return open_interruptibly([&](const Context& context, const Importers& importers) {
          return open_files(std::move(files), open, table, options, context, importers);
        });
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg());

  module.def("open_buffer", [](const nb::object& buffer, const nb::bytes& name, const Options& options) {
    const FileBytes bytes(borrow_buffer(buffer), to_string(name));
    return open_interruptibly([&](const Context& context, const Importers& importers) {
      return open_bytes(bytes, options, context, importers);
    });
  });

  module.def("open_reader", [](const nb::object& reader, const nb::bytes& name, const Options& options) {
    const FileBytes bytes = python_bytes(reader, to_string(name));
    return open_interruptibly([&](const Context& context, const Importers& importers) {
      return open_bytes(bytes, options, context, importers);
    });
  });

  module.def("open_pipe", [](const nb::object& read, const nb::bytes& name, const Options& options) {
    const std::string pipe = to_string(name);
    const ReadSome read_some = python_pipe(read, pipe);
    return open_interruptibly([&](const Context& context, const Importers& importers) {
      return open_pipe(read_some, pipe, options, context, importers);
    });
  });

  module.def("open_stream", [](const nb::capsule& capsule) {
    CHandle<ArrowArrayStream> stream = import_stream(capsule);
    return without_gil([&] { return File::open(stream.get()); });
  });
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::class_<File>(module, "File")
      .def("num_rows", &File::num_rows)
      .def("schema", schema_capsule<File>)
      .def("columns", [](const File& file) { return column_types(Access::state(file).input->schema()); })
      .def("format", [](const File& file) {
        const Format* format = Access::state(file).format;
        return format != nullptr ? format->name : std::string_view();
      });
  bind_opening(module);
}

}  // namespace tailrace::python
