#include "api/open_file.h"

#include "api/detect.h"
#include "base/error.h"

namespace tailrace {
namespace {

/// The format that a file most likely has, judging by its name, if that format opens by its tail.
const Format* likely_tail_format(std::string_view name) {
  const Format* promised = promised_format(name);
  const Format& likely = promised != nullptr ? *promised : all_formats().front();
  return likely.tail_bytes != 0 ? &likely : nullptr;
}

}  // namespace

OpenedInput open_file(const FileBytes& bytes, const InputOptions& options, Scheduler& scheduler) {
  const auto open = [&](const Format& format) {
    scheduler.check_cancelled();
    return format.open(bytes, options, scheduler);
  };
  // Looking at the head first would cost a remote file one more request.
  if (options.format == nullptr && bytes.is_remote()) return open_by_name_first(bytes, open);
  const Format& format = options.format != nullptr ? *options.format : detect_format(bytes);
  return {open(format), &format};
}

OpenedInput open_by_name_first(const FileBytes& bytes, const std::function<InputPtr(const Format&)>& open) {
  const auto open_as = [&](const Format& format) { return OpenedInput{open(format), &format}; };
  const Format* likely = likely_tail_format(bytes.name());
  if (likely == nullptr) return open_as(detect_format(bytes));
  try {
    return open_as(*likely);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    const Format& found = detect_format(bytes);
    if (&found == likely) throw;
    return open_as(found);
  }
}

}  // namespace tailrace
