#pragma once

#include <functional>

namespace tailrace {

/// Runs `request`, which blocks on a store and must not throw, on one of the threads that the whole process shares for
/// that. They start as they are needed and end when idle. A forked child has its own, and none of its parent's
/// requests.
void start_request(std::function<void()> request);

}  // namespace tailrace
