// DuckDB's filters as the library's, where the two are true of just the same rows.
#pragma once

#include "table.h"

namespace tailrace::duck {

/// `filter` is on `column` alone. A top-N's bound counts as it is now, and gives nothing until there is one.
std::optional<Expr> translate(ClientContext& client, const OpenTable& table, const QueryColumn& column,
                              const duckdb::Expression& filter);

/// The function that `expression` calls, or null if it is something else or calls another.
const duckdb::BoundFunctionExpression* call_of(const duckdb::Expression& expression, const char* function);

}  // namespace tailrace::duck
