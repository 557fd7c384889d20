#include "api/write.h"

#include "api/outputs.h"
#include "api/running_write.h"

namespace tailrace {

Summary write_scan(OutputData data, const Destination& destination, std::string_view format, const Options& options,
                   const Context& context) {
  RunningWrite write(std::move(data), WritePlan(destination, format, options), context);
  while (write.step()) {
  }
  return write.summary();
}

void check_output(const Destination& destination, std::string_view format, const Options& options) {
  const WritePlan checked(destination, format, options);
}

bool is_plain_text(std::string_view format, const Options& options) {
  const Format& named = format_named(format);
  return named.is_text && !text_compression(named, OptionValues(options, Direction::kOutput));
}

}  // namespace tailrace
