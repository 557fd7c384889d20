// The parts of tailrace._core, and what they share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "api/display.h"
#include "python/interpreter.h"
#include "tailrace/context.h"

namespace tailrace::python {

using Count = std::optional<uint64_t>;
using Range = std::pair<uint64_t, uint64_t>;

void bind_tables(nb::module_& module);
void bind_scans(nb::module_& module);
void bind_writing(nb::module_& module);
void bind_write_jobs(nb::module_& module);

std::vector<std::string> to_strings(const std::vector<nb::bytes>& items);

/// Pairs of a name and a type, for `repr`.
nb::list column_types(const std::vector<ColumnLabel>& labels);

/// By default, with all the cores that the process may use and no limit.
Context make_context(Count threads, Count memory_limit);

}  // namespace tailrace::python
