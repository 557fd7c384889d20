// Text that is compressed as a whole, as in a .gz or .zst file.
#pragma once

#include <functional>
#include <memory>

#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"

namespace tailrace {

struct TextCompression {
  enum class Codec : uint8_t { kGzip, kZstd };

  Codec codec;
  int level;
};

/// The output that `make_plain` makes, with its bytes compressed on their way to `sink`.
std::unique_ptr<Output> compressed_output(const std::function<std::unique_ptr<Output>(Sink&)>& make_plain,
                                          TextCompression compression, Sink& sink, Scheduler& scheduler);

}  // namespace tailrace
