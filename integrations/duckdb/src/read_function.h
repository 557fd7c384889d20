#pragma once

#include "duckdb/function/table_function.hpp"
#include "host.h"

namespace tailrace::duck {

/// read_tailrace, for a first argument of the type `paths`.
duckdb::TableFunction read_function(const duckdb::Identifier& name, const LogicalType& paths);

}  // namespace tailrace::duck
