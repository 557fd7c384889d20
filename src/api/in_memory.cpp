#include "api/in_memory.h"

#include "api/open.h"
#include "base/file_bytes.h"
#include "base/sinks.h"

namespace tailrace {

File open_memory(SharedBytes bytes, const std::string& name, const Options& options, const Context& context) {
  return open_bytes(FileBytes(Buffer(bytes.span, std::move(bytes.owner)), name), options, context);
}

SharedBytes gather_bytes(const std::function<void(std::shared_ptr<Sink>)>& write) {
  const auto sink = std::make_shared<MemorySink>();
  write(sink);
  const auto buffer = std::make_shared<const Buffer>(sink->finish());
  return {buffer->span(), buffer};
}

}  // namespace tailrace
