#include "codecs/snappy.h"

#include <snappy.h>

namespace tailrace {

void snappy_compress(ByteSpan bytes, Vector<std::byte>& out) {
  auto* block = reinterpret_cast<char*>(out.room_for(snappy::MaxCompressedLength(bytes.size())));
  size_t size = 0;
  snappy::RawCompress(reinterpret_cast<const char*>(bytes.data()), bytes.size(), block, &size);
  out.resize(out.size() + size);
}

}  // namespace tailrace
