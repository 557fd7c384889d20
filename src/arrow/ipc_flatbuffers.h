// What the IPC reader and writer share: framing, verified FlatBuffers, and schemas within them.
#pragma once

#include <string>
#include <vector>

#include "arrow/arrow_field.h"
#include "arrow/ipc_generated.h"
#include "codecs/flatbuffers.h"

namespace tailrace::ipc {

/// The word before a message's length. Writers before Arrow 0.15 left it out.
constexpr uint32_t kContinuation = 0xFFFFFFFF;

/// Messages, and the buffers in their bodies, start at multiples of this.
constexpr uint64_t kAlignment = 8;

/// A FlatBuffer whose structure has been verified, and whose version is one that can be read.
template <class Root>
class Verified {
 public:
  explicit Verified(Buffer bytes);

  const Root* operator->() const { return flatbuffers::GetRoot<Root>(bytes_.data()); }
  size_t size() const { return bytes_.size(); }

 private:
  Buffer bytes_;
};

/// Removes a message's framing from the front of `bytes`, and returns its FlatBuffer.
ByteSpan take_framed(Bytes& bytes);

/// Finishes a message and frames it.
std::string frame_message(flatbuffers::FlatBufferBuilder& builder, fb::Header kind, flatbuffers::Offset<void> header,
                          uint64_t body_length);

/// The verifier does not hold the items of a vector to their alignment, so they are copied out.
template <class Item, class Vector>
Item item_of(const Vector* vector, size_t index) {
  return load<Item>(vector->Data() + index * sizeof(Item));
}

/// `flatbuffer_bytes` is the size of the FlatBuffer that holds the schema, which may be null.
ArrowTable read_schema(const fb::Schema* schema, size_t flatbuffer_bytes);

/// Dictionaries get the ids 0, 1, ... in the order of their fields, depth first and parents first.
flatbuffers::Offset<fb::Schema> write_schema(flatbuffers::FlatBufferBuilder& builder, const Field& schema);

}  // namespace tailrace::ipc
