// The layouts that the writer makes, until they go into the file's end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace::vortex {

struct LayoutNode {
  std::string_view id;
  uint64_t rows = 0;
  std::string metadata = {};
  std::vector<LayoutNode> children = {};
  std::optional<uint32_t> segment = {};
};

inline LayoutNode flat_layout(uint64_t rows, uint32_t segment) {
  return {.id = "vortex.flat", .rows = rows, .segment = segment};
}

/// The chunks one after another. A lone one stands for itself.
inline LayoutNode chunked_layout(std::vector<LayoutNode> chunks) {
  if (chunks.size() == 1) return std::move(chunks.front());
  uint64_t rows = 0;
  for (const LayoutNode& chunk : chunks) rows += chunk.rows;
  return {.id = "vortex.chunked", .rows = rows, .children = std::move(chunks)};
}

/// A layout of two children. A braced list would copy them.
inline LayoutNode pair_layout(std::string_view id, uint64_t rows, std::string metadata, LayoutNode first,
                              LayoutNode second) {
  LayoutNode layout{id, rows, std::move(metadata)};
  layout.children.push_back(std::move(first));
  layout.children.push_back(std::move(second));
  return layout;
}

}  // namespace tailrace::vortex
