#pragma once

#include "parquet/read/chunk.h"

namespace tailrace::parquet::read {

/// A lazy array of the claimed rows of a node that lies in no list. `type` is the node's, and is nullable if the nulls
/// of the structs around it should show. Each use opens just the pages that have the rows asked for.
ArrayPtr column_of(std::shared_ptr<const ClaimedRows> rows, const Node& node, TypePtr type);

}  // namespace tailrace::parquet::read
