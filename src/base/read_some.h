// A stream of bytes that can be read only once, from its start: a pipe, or what a decompressor gives.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace tailrace {

/// Fills the start of its argument and returns how many bytes that was, which is 0 only at the end.
using ReadSome = std::function<size_t(std::span<std::byte>)>;

}  // namespace tailrace
