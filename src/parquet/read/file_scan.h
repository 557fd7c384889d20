#pragma once

#include "parquet/read/file.h"

namespace tailrace::parquet::read {

std::shared_ptr<const InputScan> scan_file(std::shared_ptr<const File> file, const InputRequest& request);

}  // namespace tailrace::parquet::read
