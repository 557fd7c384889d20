// An output that is pulled, for a front end whose consumer sets the pace, such as a web framework's response.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "api/in_memory.h"
#include "api/write.h"

namespace tailrace {

/// Gives the bytes that write_scan() would write, a chunk at a time. Work is done within next(), and on the context's
/// threads for a few batches ahead of it, so a slow consumer holds no more than that.
///
/// Any thread may use it, but one at a time; to end a next() from another, request the context's stop. Destroying it
/// stops the work and waits for its tasks.
class OutputStream {
 public:
  /// No chunk is larger.
  static constexpr size_t kMostChunkBytes = size_t{1} << 20;

  /// A wrong format, option or type is refused here, while a server can still choose its status. No row is read yet.
  OutputStream(OutputData data, std::string_view format, const Options& options, Context context);
  OutputStream(OutputStream&&) noexcept;
  OutputStream& operator=(OutputStream&&) noexcept;
  ~OutputStream();

  /// At least one byte, which may outlive the stream, or nothing at the end. A failure is thrown again by later calls.
  std::optional<SharedBytes> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tailrace
