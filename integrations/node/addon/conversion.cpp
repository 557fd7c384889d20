#include "addon/conversion.h"

#include <utility>

#include "api/environment.h"
#include "api/open.h"
#include "api/option_text.h"
#include "api/options.h"
#include "api/scan_options.h"
#include "tailrace/error.h"

namespace tailrace::node {
namespace {

ScanOptions scan_options_of(const Request& request) {
  ScanOptions options;
  read_scan_options(request.scan_options, request.params, options);
  for (const std::string& name : request.empty_lists) {
    const auto make_present = [&](auto member) {
      if constexpr (requires { (options.*member)->clear(); }) (options.*member).emplace();
    };
    std::visit(make_present, scan_option_named(name).member);
  }
  return options;
}

}  // namespace

SharedBytes Conversion::gather() {
  const std::lock_guard turn(turn_);
  const Context context = make_context();
  return gather_bytes([&](std::shared_ptr<Sink> sink) {
    write_scan(open_inputs(context), {.sink = std::move(sink)}, request_.format, request_.output_options, context);
  });
}

std::optional<SharedBytes> Conversion::next() {
  const std::lock_guard turn(turn_);
  if (!stream_) {
    const Context context = make_context();
    stream_.emplace(open_inputs(context), request_.format, request_.output_options, context);
  }
  return stream_->next();
}

void Conversion::close() {
  stop();
  const std::lock_guard turn(turn_);
  stream_.reset();
}

std::vector<std::string> Conversion::take_warnings() {
  const std::lock_guard lock(warnings_mutex_);
  return std::exchange(warnings_, {});
}

Context Conversion::make_context() {
  // The call may have been stopped while it waited for a thread.
  if (stop_.stop_requested()) throw Error(ErrorCode::kCancelled, "the conversion was cancelled");
  Context context = default_context();
  for (const auto& [name, text] : request_.run_options) {
    if (name == "threads") context.threads = static_cast<unsigned>(parse_count(text, name, 1, kMostThreads));
    if (name == "memory_limit") context.memory_limit = parse_bytes(text, "memoryLimit");
  }
  context.stop = stop_.get_token();
  context.on_warning = [this](const std::string& message) {
    const std::lock_guard lock(warnings_mutex_);
    warnings_.push_back(message);
  };
  return context;
}

OutputData Conversion::open_inputs(const Context& context) const {
  const ScanOptions options = scan_options_of(request_);
  CubeResults scans;
  for (const Request::Input& input : request_.inputs) {
    const auto* path = std::get_if<std::string>(&input);
    const File file = path != nullptr
                          ? open_locations({file_system_, {*path}}, request_.input_options, context)
                          : open_memory(std::get<SharedBytes>(input), "the buffer", request_.input_options, context);
    scans.push_back(file.scan(options, context));
  }
  if (request_.is_list) return scans;
  return scans.front();
}

}  // namespace tailrace::node
