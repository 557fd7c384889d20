#include <sched.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "base/numbers.h"
#include "run/scheduler.h"

namespace tailrace {
namespace {

/// The cores that a container's quota amounts to, by cgroup v2 or v1.
uint64_t quota_cores() {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? ceil_div(quota, period) : UINT32_MAX;
}

}  // namespace

unsigned available_cores() {
  static const uint64_t quota = quota_cores();
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
  return std::clamp<uint64_t>(known ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency(), 1, quota);
}

}  // namespace tailrace
