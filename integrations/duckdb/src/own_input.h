#pragma once

#include "duckdb/optimizer/optimizer_extension.hpp"
#include "host.h"

namespace tailrace::duck {

/// Refuses a COPY, to any format, that would destroy files which read_tailrace has yet to read for it. DuckDB empties a
/// folder that it overwrites before it scans, so all of the rows would be lost.
duckdb::OptimizerExtension own_input_check();

}  // namespace tailrace::duck
