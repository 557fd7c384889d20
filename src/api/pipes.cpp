#include "api/pipes.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>

#include "api/detect.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "base/resources.h"

namespace tailrace {
namespace {

/// Waits first, so a descriptor that was made not to block is not taken to have ended.
size_t read_some(int descriptor, std::span<std::byte> out, const std::string& name) {
  constexpr int kPollMilliseconds = 100;
  while (true) {
    pollfd waiting{.fd = descriptor, .events = POLLIN};
    const bool ready = poll(&waiting, 1, kPollMilliseconds) > 0;
    Resources::current()->check_cancelled();
    if (!ready) continue;
    if (const ssize_t count = read(descriptor, out.data(), out.size()); count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) fail_system("read", name);
  }
}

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

bool is_pipe_or_device(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

ReadSome read_pipe_at(const std::string& path) {
  const auto pipe = std::make_shared<Descriptor>(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!*pipe) fail_system("open", path);
  return [pipe, path](std::span<std::byte> out) { return read_some(pipe->get(), out, path); };
}

ReadSome read_standard_input(const std::string& name) {
  return [name](std::span<std::byte> out) { return read_some(STDIN_FILENO, out, name); };
}

PeekedPipe peek(ReadSome read) {
  std::string head = read_head(read);
  ReadSome whole = replay(head, std::move(read));
  return {std::move(head), std::move(whole)};
}

}  // namespace tailrace
