// Streams of bytes that are decoded as they are read. Bad data throws kCorrupt once the bytes before it have been read.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "base/bytes.h"
#include "base/read_some.h"

namespace tailrace {

/// Four bytes of `head` are enough to tell.
bool starts_gzip(ByteSpan head);
bool starts_zstd(ByteSpan head);

/// Takes any number of members, which zeros may follow, as they do on tape and in some stores.
ReadSome gzip_decoder(ReadSome source);

/// Takes any number of frames. One that needs more than `most_history` bytes of earlier output throws kLimit.
ReadSome zstd_decoder(ReadSome source, uint64_t most_history);

/// Gives UTF-8. Throws kInvalidArgument for an `encoding` that iconv does not know.
ReadSome charset_decoder(ReadSome source, const std::string& encoding);

}  // namespace tailrace
