// tailrace._core: the library as the package's Python code sees it. Arguments have been checked there; see _core.pyi.

#include "api/environment.h"
#include "api/open.h"
#include "api/option_text.h"
#include "api/options.h"
#include "cli/command.h"
#include "python/bindings.h"
#include "python/capsules.h"
#include "python/python_file_system.h"

namespace tailrace::python {
namespace {

const char* kind_name(OptionKind kind) {
  switch (kind) {
    case OptionKind::kJson: return "json";
    case OptionKind::kSchema: return "schema";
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
  module.def("suggest_nearest", did_you_mean);
  module.attr("MOST_THREADS") = kMostThreads;
}

cli::StoredPaths find_store(std::span<const std::string> urls, const Options& storage_options) {
  return call_python("cannot use a URL", [&] {
    nb::list given;
    for (const std::string& url : urls) given.append(to_bytes(url));
    const nb::object resolve = nb::module_::import_("tailrace._stores").attr("resolve_for_command");
    const nb::object found = resolve(given, storage_options);
    return cli::StoredPaths{to_file_system(found[0]), to_strings(nb::cast<std::vector<nb::bytes>>(found[1]))};
  });
}

}  // namespace

std::vector<std::string> to_strings(const std::vector<nb::bytes>& items) {
  std::vector<std::string> strings;
  strings.reserve(items.size());
  for (const nb::bytes& item : items) strings.push_back(to_string(item));
  return strings;
}

nb::list column_types(const std::vector<ColumnLabel>& labels) {
  nb::list columns;
  for (const ColumnLabel& label : labels) columns.append(nb::make_tuple(to_str(label.name), to_str(label.type)));
  return columns;
}

Context make_context(Count threads, Count memory_limit) {
  Context context = threads ? Context{.threads = static_cast<unsigned>(*threads)} : default_context();
  context.memory_limit = memory_limit.value_or(0);
  return context;
}

}  // namespace tailrace::python

NB_MODULE(_core, module) {
  using namespace tailrace;
  using namespace tailrace::python;

  // A scan that is still referenced when the interpreter exits is no leak.
  nb::set_leak_warnings(false);
  attach_to_interpreter();
  bind_tables(module);
  bind_scans(module);
  bind_writing(module);
  bind_write_jobs(module);
  bind_options(module);

  module.attr("VERSION") = about().version;
  module.def("schema_metadata",
             [](const nb::capsule& schema) { return schema_metadata(*from_capsule<ArrowSchema>(schema)); });
  module.def("run_cli", [](const std::vector<nb::bytes>& arguments) {
    const std::vector<std::string> words = to_strings(arguments);
    return without_gil([&] { return cli::run_cli(words, find_store); });
  });
}
