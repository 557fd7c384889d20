#pragma once

#include "duckdb/function/copy_function.hpp"
#include "host.h"

namespace tailrace::duck {

/// COPY TO and COPY FROM for the FORMAT `name`.
duckdb::CopyFunction copy_function(const duckdb::Identifier& name);

}  // namespace tailrace::duck
