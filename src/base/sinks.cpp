#include "base/sinks.h"

#include <algorithm>

#include "base/numbers.h"

namespace tailrace {
namespace {

constexpr size_t kGatheredBytes = 64 * kKiB;

}  // namespace

void SinkWriter::write(ByteSpan bytes) {
  position_ += bytes.size();
  if (pending_.size() + bytes.size() > kGatheredBytes) flush();
  if (bytes.size() >= kGatheredBytes / 2) {
    flush();
    sink_.write(bytes);
  } else {
    pending_.append(bytes);
  }
}

void SinkWriter::pad_to(uint64_t alignment) {
  const uint64_t count = round_up(position_, alignment) - position_;
  std::fill_n(pending_.extend(count), count, std::byte{0});
  position_ += count;
}

void SinkWriter::flush() {
  if (!pending_.empty()) sink_.write(pending_.bytes());
  pending_.clear();
}

}  // namespace tailrace
