#include "compress/cascade.h"

namespace tailrace {

Choices& Cascade::child(uint64_t key) const {
  std::unique_ptr<Choices>& choices = choices_.children[key];
  if (!choices) choices = std::make_unique<Choices>();
  return *choices;
}

uint64_t stored_bytes(const StoredNode& node) {
  uint64_t bytes = kNodeBytes + node.metadata.size();
  for (const StoredBytes& buffer : node.buffers) bytes += buffer.size();
  for (const StoredNode& child : node.children) bytes += stored_bytes(child);
  return bytes;
}

}  // namespace tailrace
