#pragma once

#include "arrow/scan_reader.h"
#include "tailrace/scan.h"

namespace tailrace {

struct Reader::State {
  ArrowReader batches;
};

}  // namespace tailrace
