#include "api/pipes.h"

#include "api/detect.h"

namespace tailrace {
namespace {

std::string read_head(const ReadSome& read) {
  std::string head(kHeadBytes, '\0');
  size_t size = 0;
  while (size < head.size()) {
    const size_t count = read(std::as_writable_bytes(std::span(head).subspan(size)));
    if (count == 0) break;
    size += count;
  }
  head.resize(size);
  return head;
}

/// Gives `head` again, and then the rest. A terminal that has once reported its end is not asked twice.
ReadSome replay(const std::string& head, ReadSome rest) {
  const bool ended = head.size() < kHeadBytes;
  return [unread = std::make_shared<std::string>(head), rest = std::move(rest), ended](std::span<std::byte> out) {
    if (unread->empty()) return ended ? size_t{0} : rest(out);
    const size_t count = unread->copy(reinterpret_cast<char*>(out.data()), out.size());
    unread->erase(0, count);
    return count;
  };
}

}  // namespace

PeekedPipe peek(ReadSome read) {
  std::string head = read_head(read);
  ReadSome whole = replay(head, std::move(read));
  return {std::move(head), std::move(whole)};
}

}  // namespace tailrace
