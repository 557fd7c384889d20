// How many threads are worth starting by default.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tailrace {

/// The cores that this process may use, by its affinity and its cgroups' quotas.
unsigned available_cores();

/// The least CPU quota of this process's cgroup and its ancestors, of v1 and v2, rounded up to whole cores. Nothing if
/// none has one. `root` stands in front of every path that is read, and is empty outside tests.
std::optional<uint64_t> cgroup_cores(const std::string& root = {});

}  // namespace tailrace
