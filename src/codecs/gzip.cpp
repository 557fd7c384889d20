#include "codecs/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"

namespace tailrace {

Vector<std::byte> gzip_decompress(ByteSpan members, uint64_t size) {
  constexpr uint64_t kGreatestExpansion = 1032;  // Two bits stand for a copy of 258 bytes.
  if (size > members.size() * kGreatestExpansion) {
    fail_corrupt("{} bytes of gzip cannot hold {}", members.size(), size);
  }
  Vector<std::byte> bytes(size);

  constexpr int kGzipOrZlibFraming = 32;  // Some writers of Parquet have used the latter.
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kGzipOrZlibFraming) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ending(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(members.data());
  stream.avail_in = members.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = size;
  int status = inflate(&stream, Z_FINISH);
  while (status == Z_STREAM_END && stream.avail_in > 0) {
    inflateReset(&stream);
    status = inflate(&stream, Z_FINISH);
  }
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_DATA_ERROR) fail_corrupt("the gzip data is damaged: {}", stream.msg);
  if (status != Z_STREAM_END || stream.avail_out != 0) {
    fail_corrupt("the gzip data does not end after the expected {} bytes", size);
  }
  return bytes;
}

}  // namespace tailrace
