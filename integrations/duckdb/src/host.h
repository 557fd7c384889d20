// What the library takes from DuckDB, and how its failures reach DuckDB.
#pragma once

// It comes first, since its definitions of Arrow's structs have members that ours lack.
#include "duckdb.hpp"

#include "tailrace/tailrace.h"

namespace tailrace::duck {

using duckdb::ClientContext;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::Value;

/// Whether work may be left running once its query has ended, as requests to a store are.
enum class Lifetime : bool { kWithinQuery, kBeyondQuery };

/// A context of one thread, whose memory counts against DuckDB's limit and whose warnings go to DuckDB's log.
Context query_context(ClientContext& client, Lifetime lifetime);

/// The same on all the threads of the running query.
Context parallel_context(ClientContext& client);

[[noreturn]] void throw_for_duckdb(const Error& error);

/// Runs `work`, and turns the library's errors into DuckDB's.
template <class Work>
decltype(auto) with_duckdb_errors(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw_for_duckdb(error);
  }
}

}  // namespace tailrace::duck
