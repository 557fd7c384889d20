#include "base/bytes.h"

#include "base/error.h"

namespace tailrace {

void fail_overrun(const char* what, uint64_t size, uint64_t offset, uint64_t length) {
  fail_corrupt("{} has {} bytes, but {} are needed at offset {}", what, size, length, offset);
}

}  // namespace tailrace
