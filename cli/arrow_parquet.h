// The module that holds the command's use of Arrow C++. It is loaded at the first Parquet file.
#pragma once

#include "import/parquet_reader.h"
#include "tailrace/export.h"

/// Does as an OpenParquet, and the caller owns the result.
extern "C" TAILRACE_API tailrace::ParquetReader* tailrace_open_parquet(const tailrace::FileBytes& bytes,
                                                                       tailrace::TimeUnit int96_unit);
