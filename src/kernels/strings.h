// Moving and checking strings that are given by their starts and lengths, which lie inside their source.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace tailrace::kernels {

/// Copies the strings end to end, and may overwrite 64 bytes after the last. Reads nothing outside `source`.
void copy_strings(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, std::byte* out);

/// Like copy_strings(), but with non-temporal stores where those are quicker. See stream_bytes().
void stream_strings(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, std::byte* out);

/// Finds the strings at `indices` by their offsets, which take 4 or 8 bytes each and are below 2^32.
void locate_strings(const void* offsets, unsigned width, std::span<const uint32_t> indices, uint32_t* starts,
                    uint32_t* lengths);

/// Writes an Arrow view of 16 bytes for each string. `source` lies at `offset` in the data buffer numbered `buffer`.
void make_views(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, uint32_t buffer,
                uint32_t offset, void* out);

/// Like copy_strings() for Arrow views, which are not trusted. Returns false if one points outside its buffer, or has a
/// prefix that differs from its bytes.
bool copy_viewed(const void* views, size_t count, std::span<const Buffer> buffers, std::byte* out);

/// How many bytes come before the first that is not ASCII.
size_t count_ascii(ByteSpan bytes);

inline bool is_ascii(ByteSpan bytes) { return count_ascii(bytes) == bytes.size(); }

/// Copies with non-temporal stores, for output that will have left the caches before it is read. Such stores need not
/// first fetch what they overwrite, so where streaming_pays() they are two to three times as fast. Other threads see
/// them after finish_streaming().
void stream_bytes(ByteSpan bytes, std::byte* out);
void finish_streaming();

/// Whether each of the strings, which lie end to end in `bytes` and fill it, is UTF-8 by itself.
bool are_utf8(ByteSpan bytes, std::span<const uint32_t> lengths);

}  // namespace tailrace::kernels
