#pragma once

#include "import/parquet_reader.h"

namespace tailrace::cli {

/// An OpenParquet over the Arrow C++ that the command is linked with.
std::unique_ptr<ParquetReader> open_arrow_parquet(const FileBytes& bytes, TimeUnit int96_unit);

}  // namespace tailrace::cli
