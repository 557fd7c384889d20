// The work behind one call of `convert` or `stream`. It knows nothing of JavaScript, and so can run on any thread.
#pragma once

#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "api/output_stream.h"
#include "tailrace/file_system.h"

namespace tailrace::node {

/// The arguments of a call, as lib/request.js has spelt them.
struct Request {
  /// A path, or the bytes of a file.
  using Input = std::variant<std::string, SharedBytes>;

  std::vector<Input> inputs;
  /// A list is Cube's multi form, also if it has one item.
  bool is_list = false;
  std::string format;
  Options input_options;
  Options scan_options;
  Options output_options;
  /// `threads` and `memory_limit`.
  Options run_options;
  /// The scan's options that were given as an empty list, which Options cannot tell from no list.
  std::vector<std::string> empty_lists;
  std::vector<Literal> params;
};

/// Safe to use from any thread. gather(), next() and close() take turns, and the others never wait for them.
class Conversion {
 public:
  /// Opens nothing yet. Paths are taken from the working folder as it is now.
  explicit Conversion(Request request) : request_(std::move(request)) {}

  /// The whole output.
  SharedBytes gather();

  /// The next chunk of the output, or nothing at its end.
  std::optional<SharedBytes> next();

  /// Makes the work in hand, and any later, fail with kCancelled.
  void stop() { stop_.request_stop(); }

  /// Stops, and waits until no thread reads the inputs any more.
  void close();

  /// Those since the last call.
  std::vector<std::string> take_warnings();

 private:
  Context make_context();
  OutputData open_inputs(const Context& context) const;

  const Request request_;
  const std::shared_ptr<FileSystem> file_system_ = local_file_system();
  std::stop_source stop_;

  std::mutex warnings_mutex_;
  std::vector<std::string> warnings_;

  std::mutex turn_;
  std::optional<OutputStream> stream_;  // Last, since its threads use the members above.
};

}  // namespace tailrace::node
