// Untrusted FlatBuffers.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/limits.h"

namespace tailrace {

/// The root of a FlatBuffer whose every table has been checked. `bytes` are replaced by a copy if they are misaligned.
/// Tables may be shared, so `most_tables` bounds the work of this and of any later walk; 0 allows no sharing.
template <class Root>
const Root& verified_root(Buffer& bytes, const char* what, uint32_t most_tables = 0) {
  bytes = bytes.aligned(sizeof(uint64_t));
  if (bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE) {
    flatbuffers::Verifier::Options options;
    options.max_depth = 2 * limits::kTypeDepth + limits::kTreeDepth;
    options.max_tables = std::max<uint32_t>(most_tables, bytes.size() / sizeof(flatbuffers::uoffset_t));
    flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), options);
    if (verifier.VerifyBuffer<Root>(nullptr)) return *flatbuffers::GetRoot<Root>(bytes.data());
  }
  fail_corrupt("{} of {} bytes is damaged, or nests over {} deep", what, bytes.size(), limits::kTreeDepth);
}

/// An absent vector is empty.
inline ByteSpan bytes_in(const flatbuffers::Vector<uint8_t>* vector) {
  return vector ? std::as_bytes(std::span(vector->data(), vector->size())) : ByteSpan();
}

template <class T>
size_t size_of(const flatbuffers::Vector<T>* vector) {
  return vector ? vector->size() : 0;
}

}  // namespace tailrace
