// The rows of the table of formats, for formats.cpp to gather.
#pragma once

#include "api/formats.h"

namespace tailrace {

Format vortex_format();
Format parquet_format();
Format arrow_file_format();
Format arrow_stream_format();
Format json_format();
Format ndjson_format();
Format csv_format();
Format cube_default_format();
Format cube_compact_format();
Format cube_columnar_format();

}  // namespace tailrace
