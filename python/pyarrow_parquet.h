// Reading Parquet through pyarrow.
#pragma once

#include "import/parquet_reader.h"

namespace tailrace::python {

/// An OpenParquet over pyarrow, which it imports at the first call. It takes the GIL when it needs it.
std::unique_ptr<ParquetReader> open_pyarrow_parquet(const FileBytes& bytes, TimeUnit int96_unit);

}  // namespace tailrace::python
