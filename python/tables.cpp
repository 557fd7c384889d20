// Opening tables, and _core.File.
#include <nanobind/stl/tuple.h>

#include "api/in_memory.h"
#include "api/open.h"
#include "python/bindings.h"
#include "python/call.h"
#include "python/python_file_system.h"
#include "python/python_io.h"
#include "python/streams.h"

namespace tailrace::python {
namespace {

/// Calls `open(context)` without the GIL. Text is read to its end there, so Ctrl-C cancels it.
template <class Open>
File open_interruptibly(const Open& open) {
  const Call call;
  const Context context = call.watch(make_context({}, {}));
  return call.run([&] { return open(context); });
}

/// An Entry of _origin.py.
using Entry = std::tuple<nb::bytes, uint64_t, std::string, size_t, bool>;

std::vector<PinnedFile> from_entries(const std::vector<Entry>& entries) {
  std::vector<PinnedFile> files;
  files.reserve(entries.size());
  for (const auto& [path, size, version, partitions_from, is_named] : entries) {
    files.push_back({{to_string(path), size, version}, partitions_from, is_named});
  }
  return files;
}

std::vector<Entry> to_entries(const std::vector<PinnedFile>& files) {
  std::vector<Entry> entries;
  entries.reserve(files.size());
  for (const auto& [info, partitions_from, is_named] : files) {
    entries.emplace_back(to_bytes(info.path), info.size, info.version, partitions_from, is_named);
  }
  return entries;
}

void bind_locations(nb::module_& module) {
  module.def(
      "open_locations",
      [](const nb::object& store, const std::vector<nb::bytes>& paths, bool is_list, const Options& options) {
        const Locations where{to_file_system(store), to_strings(paths), is_list};
        File file = open_interruptibly([&](const Context& context) { return open_locations(where, options, context); });
        std::vector<Entry> entries = to_entries(pinned_files(file));
        return std::pair(std::move(file), std::move(entries));
      },
      nb::arg().none(), nb::arg(), nb::arg(), nb::arg());

  module.def(
      "open_found",
      [](const nb::object& store, const std::vector<nb::bytes>& paths, bool is_list, const std::vector<Entry>& entries,
         const Options& options) {
        const Locations where{to_file_system(store), to_strings(paths), is_list};
        const std::vector<PinnedFile> files = from_entries(entries);
        return open_interruptibly([&](const Context& context) { return open_pinned(where, files, options, context); });
      },
      nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());

  module.def("schema_option",
             [](const nb::capsule& schema) { return schema_option(*from_capsule<ArrowSchema>(schema)); });

  module.def("check_unchanged", [](const std::vector<Entry>& entries) {
    const std::vector<PinnedFile> files = from_entries(entries);
    const NativeWork work;
    const std::shared_ptr<FileSystem> local = local_file_system();
    for (const PinnedFile& file : files) local->open(file.info);
  });
}

void bind_opening(nb::module_& module) {
  module.def("open_buffer", [](const nb::object& buffer, const nb::bytes& name, const Options& options) {
    const SharedBytes bytes = borrow_buffer(buffer);
    const std::string file = to_string(name);
    return open_interruptibly([&](const Context& context) { return open_memory(bytes, file, options, context); });
  });

  module.def("open_reader", [](const nb::object& reader, const nb::bytes& name, const Options& options) {
    const auto size = nb::cast<uint64_t>(reader.attr("size"));
    const Source::Coalescing cost{.max_gap = nb::cast<uint64_t>(reader.attr("max_gap"))};
    const std::string file = to_string(name);
    const std::shared_ptr<const Source> source = python_source(reader, size, cost, file);
    return open_interruptibly([&](const Context& context) { return open_source(source, file, options, context); });
  });

  module.def("open_pipe", [](const nb::object& read, const nb::bytes& name, const Options& options) {
    const std::string pipe = to_string(name);
    const auto read_some = python_pipe(read, pipe);
    return open_interruptibly([&](const Context& context) { return open_pipe(read_some, pipe, options, context); });
  });

  module.def("open_stream", [](const nb::capsule& capsule) {
    const Owned<ArrowArrayStream> stream = import_stream(capsule);
    return without_gil([&] { return File::open(stream.get()); });
  });
}

/// `rows` are the bytes of an array of numbers.
nb::capsule take_rows(const File& file, const nb::bytes& rows, const std::optional<std::vector<std::string>>& columns) {
  std::vector<uint64_t> numbers(rows.size() / sizeof(uint64_t));
  std::copy_n(rows.c_str(), rows.size(), reinterpret_cast<char*>(numbers.data()));
  Owned<ArrowArrayStream> stream = make_owned<ArrowArrayStream>();
  const Call call;
  call.run([&] { file.take(numbers, stream.get(), columns, call.watch(make_context({}, {}))); });
  return to_capsule(std::move(stream));
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::class_<File>(module, "File")
      .def("num_rows", &File::num_rows)
      .def("rows_of_parts",
           [](const File& file) {
             std::vector<std::pair<nb::bytes, Count>> rows;
             for (const Part& part : file.parts()) rows.emplace_back(to_bytes(part.path), part.file.num_rows());
             return rows;
           })
      .def("can_be_read_again", [](const File& file) { return label_of(file).can_be_read_again; })
      .def("take", take_rows, nb::arg(), nb::arg().none())
      .def("schema", schema_capsule<File>)
      .def("columns", [](const File& file) { return column_types(column_labels(file)); })
      .def("format", [](const File& file) { return label_of(file).format; });
  bind_locations(module);
  bind_opening(module);
}

}  // namespace tailrace::python
