// Where a table's files are.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/open.h"
#include "storage/listing.h"

namespace tailrace {

/// Enough to open the same files again without listing, and to tell whether a write would change them.
struct TableOrigin : Locations {
  /// Without the strays that were passed over.
  std::vector<FoundFile> files;
};

}  // namespace tailrace
