// Vortex files whose columns are cut into chunks at any given rows, as no writer here would cut them.
#pragma once

#include <vector>

#include "base/sinks.h"
#include "encodings/serialize.h"
#include "vortex/write/container.h"

namespace tailrace::testing {

/// Column c is named "c" and its number, has chunks that end at `chunk_ends[c]`, and holds the int64 `row + c`.
/// Unless `plain`, each chunk is a sequence, which takes no room.
inline Buffer cut_file(const std::vector<std::vector<uint64_t>>& chunk_ends, bool plain) {
  MemorySink sink;
  vortex::ContainerWriter writer(sink);
  std::vector<Field> columns;
  vortex::LayoutNode root{.id = "vortex.struct", .rows = chunk_ends[0].back()};
  for (const std::vector<uint64_t>& ends : chunk_ends) {
    std::vector<vortex::LayoutNode> chunks;
    for (uint64_t begin = 0; const uint64_t end : ends) {
      const uint64_t first = begin + columns.size();
      Vector<uint64_t> values(plain ? end - begin : 0);
      for (size_t i = 0; i < values.size(); ++i) values[i] = first + i;
      const StoredNode array =
          plain ? store_primitive(values.finish(), sizeof(uint64_t))
                : store_sequence(serialize_integer(NumberType::kI64, first), serialize_integer(NumberType::kI64, 1));
      chunks.push_back(writer.write_segment(array, end - begin));
      begin = end;
    }
    root.children.push_back(vortex::chunked_layout(std::move(chunks)));
    columns.push_back({format("c{}", columns.size()), number_type(NumberType::kI64)});
  }
  writer.finish(make_schema(std::move(columns)), root, {}, {}, {});
  return sink.finish();
}

}  // namespace tailrace::testing
