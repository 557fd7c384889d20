// tailrace._core: the library as the package's Python code sees it. Arguments have been checked there; see _core.pyi.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "api/access.h"
#include "api/open.h"
#include "api/options.h"
#include "api/write.h"
#include "arrow/c_schema.h"
#include "base/sinks.h"
#include "base/version.h"
#include "cli/command.h"
#include "python/capsules.h"
#include "python/pyarrow_parquet.h"
#include "python/python_io.h"

namespace tailrace::python {
namespace {

using Count = std::optional<uint64_t>;
using Range = std::pair<uint64_t, uint64_t>;

/// Paths cross as bytes, because they need not be UTF-8.
std::vector<std::string> to_strings(const std::vector<nb::bytes>& items) {
  std::vector<std::string> strings;
  strings.reserve(items.size());
  for (const nb::bytes& item : items) strings.push_back(to_string(item));
  return strings;
}

nb::bytes to_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

template <class Action>
auto without_gil(const Action& action) {
  const NativeWork work;
  return action();
}

/// Calls `open(context, importers)` without the GIL. Text is read to its end there, so Ctrl-C cancels it.
template <class Open>
File open_interruptibly(const Open& open) {
  const Cancellation cancellation;
  const NativeWork work(cancellation);
  return open(Context{.threads = available_cores(), .stop = cancellation.token()}, Importers{open_pyarrow_parquet});
}

template <class Table>
nb::capsule schema_capsule(const Table& table) {
  CHandle<ArrowSchema> schema;
  table.export_schema(schema.get());
  return to_capsule(std::move(schema));
}

nb::list column_types(const Field& schema) {
  nb::list columns;
  for (const Field& field : schema.type->fields) {
    columns.append(nb::make_tuple(to_str(field.name), to_str(field.type->to_string())));
  }
  return columns;
}

Context make_context(Count threads, Count memory_limit) {
  return {.threads = threads ? static_cast<unsigned>(*threads) : available_cores(),
          .memory_limit = memory_limit.value_or(0)};
}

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
    auto* stream = from_capsule<ArrowArrayStream>(capsule);
    return without_gil([&] { return File::open(stream); });
  });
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

void bind_file(nb::module_& module) {
  nb::class_<File>(module, "File")
      .def("num_rows", &File::num_rows)
      .def("schema", schema_capsule<File>)
      .def("columns", [](const File& file) { return column_types(Access::state(file).input->schema()); })
      .def("format",
           [](const File& file) {
             const Format* format = Access::state(file).format;
             return format != nullptr ? format->name : std::string_view();
           })
      .def("scan", [](const File& file, const nb::object& query, const std::vector<Literal>& params,
                      std::vector<std::pair<std::string, Literal>> fill_null) {
        ScanOptions options = to_scan_options(query);
        options.fill_null = std::move(fill_null);
        if (const auto sql = nb::cast<std::optional<std::string>>(query.attr("where"))) {
          options.where = Expr::parse(*sql, params);
        }
        return file.scan(std::move(options), make_context(nb::cast<Count>(query.attr("threads")),
                                                          nb::cast<Count>(query.attr("memory_limit"))));
      });
}

/// One run of a scan for Python's own loop, whose failures keep their code.
class Batches {
 public:
  explicit Batches(const Scan& scan) : reader_(cancelled_by(scan, cancellation_).read()) {}
  Batches(const Batches&) = delete;
  Batches& operator=(const Batches&) = delete;
  ~Batches() {
    const NativeWork work;
    reader_.reset();
  }

  std::optional<nb::capsule> next() {
    CHandle<ArrowArray> batch;
    {
      const NativeWork work(cancellation_);
      if (!reader_->next(batch.get())) return std::nullopt;
    }
    return to_capsule(std::move(batch));
  }

 private:
  Cancellation cancellation_;
  std::optional<Reader> reader_;
};

/// Runs `action` on a copy of the scan that Ctrl-C cancels.
template <class Action>
auto interruptibly(const Scan& scan, const Action& action) {
  const Cancellation cancellation;
  const NativeWork work(cancellation);
  return action(cancelled_by(scan, cancellation));
}

void bind_scan(nb::module_& module) {
  nb::class_<Scan>(module, "Scan")
      .def("schema", schema_capsule<Scan>)
      .def("columns", [](const Scan& scan) { return column_types(Access::state(scan).schema); })
      .def("with_layouts",
           [](const Scan& scan, const nb::capsule& requested) {
             return scan.with_layouts(*from_capsule<ArrowSchema>(requested));
           })
      .def("stream", stream_capsule)
      .def("count", [](const Scan& scan) { return interruptibly(scan, [](const Scan& run) { return run.count(); }); })
      .def("splits", [](const Scan& scan) {
        std::vector<Range> ranges;
        for (const Split& split : interruptibly(scan, [](const Scan& run) { return run.splits(); })) {
          ranges.emplace_back(split.begin, split.end);
        }
        return ranges;
      });

  nb::class_<Batches>(module, "Batches").def(nb::init<const Scan&>()).def("next", &Batches::next);
}

/// `data` is one Scan, or a list of them for Cube's multi form. Threads and memory that are not given are the scan's.
Summary write_data(const nb::object& data, const Destination& destination, std::string_view format,
                   const Options& options, Count threads, Count memory_limit) {
  const bool multi = nb::isinstance<nb::list>(data);
  const std::vector<Scan> scans = multi ? nb::cast<std::vector<Scan>>(data) : std::vector{nb::cast<Scan>(data)};
  const Cancellation cancellation;
  Context context = scans.empty() ? Context() : Access::state(scans.front()).context;
  context.threads = static_cast<unsigned>(threads.value_or(context.threads));
  context.memory_limit = memory_limit.value_or(context.memory_limit);
  context.stop = cancellation.token();

  const NativeWork work(cancellation);
  if (multi) return write_scans(scans, destination, format, options, context);
  return write_scan(scans.front(), destination, format, options, context);
}

void bind_writing(nb::module_& module) {
  module.def(
      "write",
      [](const nb::object& data, const nb::bytes& path, const nb::object& write, std::string_view format,
         const Options& options, Count threads, Count memory_limit) {
        Destination destination = {.path = to_string(path)};
        if (!write.is_none()) {
          destination.sink = python_sink(write, destination.path.empty() ? "the file" : destination.path);
        }
        const Summary summary = write_data(data, destination, format, options, threads, memory_limit);
        return Range(summary.rows, summary.bytes);
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());

  module.def(
      "dumps",
      [](const nb::object& data, std::string_view format, const Options& options, Count threads, Count memory_limit) {
        const auto sink = std::make_shared<MemorySink>();
        write_data(data, {.sink = sink}, format, options, threads, memory_limit);
        return to_bytes(text_of(sink->finish().span()));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
}

const char* kind_name(OptionKind kind) {
  switch (kind) {
    case OptionKind::kJson: return "json";
    case OptionKind::kList: return "list";
    case OptionKind::kPerColumn: return "per column";
    default: return "value";
  }
}

void bind_options(nb::module_& module) {
  nb::dict inputs;
  nb::dict outputs;
  for (const Option& option : all_options()) {
    (option.direction == Direction::kInput ? inputs : outputs)[to_str(option.name)] = kind_name(option.kind);
  }
  module.attr("INPUT_OPTIONS") = inputs;
  module.attr("OUTPUT_OPTIONS") = outputs;

  module.def("parse_bytes", parse_bytes);
  module.def("suggest_nearest", [](std::string_view wrong, const std::vector<std::string>& names) {
    return suggest_nearest(wrong, names);
  });
}

}  // namespace
}  // namespace tailrace::python

NB_MODULE(_core, module) {
  using namespace tailrace;
  using namespace tailrace::python;

  // A scan that is still referenced when the interpreter exits is no leak.
  nb::set_leak_warnings(false);
  register_error_translator();
  bind_literals(module);
  bind_file(module);
  bind_scan(module);
  bind_opening(module);
  bind_writing(module);
  bind_options(module);

  module.attr("VERSION") = version();
  module.def("schema_metadata",
             [](const nb::capsule& schema) { return import_schema(*from_capsule<ArrowSchema>(schema)).metadata; });
  module.def("run_cli", [](const std::vector<nb::bytes>& arguments) {
    const std::vector<std::string> words = to_strings(arguments);
    return without_gil([&] { return cli::run_cli(words, {open_pyarrow_parquet}); });
  });
}
