// Inputs and outputs that are bytes in memory.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "tailrace/file.h"

namespace tailrace {

/// Bytes that stay as they are for as long as `owner` lives.
struct SharedBytes {
  std::span<const std::byte> span;
  std::shared_ptr<const void> owner;
};

/// One file, whose bytes scans borrow and do not copy. `name` stands for it in messages.
File open_memory(SharedBytes bytes, const std::string& name, const Options& options, const Context& context);

/// All that `write` writes to the sink that it is given.
SharedBytes gather_bytes(const std::function<void(std::shared_ptr<Sink>)>& write);

}  // namespace tailrace
