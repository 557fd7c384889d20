#include "run/cores.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string_view>
#include <thread>

#include "base/numbers.h"

namespace tailrace {
namespace {

/// The process's cgroup in each hierarchy that can limit its CPU time. Empty if there is no such hierarchy.
struct OwnCgroups {
  std::string v1;
  std::string v2;
};

bool lists_cpu(const std::string& controllers) { return ("," + controllers + ",").find(",cpu,") != std::string::npos; }

/// Each line is "ID:CONTROLLERS:PATH", and that of v2 has no controllers. See cgroups(7).
OwnCgroups read_own_cgroups(const std::string& root) {
  OwnCgroups own;
  std::ifstream lines(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path)) {
    if (controllers.empty()) own.v2 = path;
    if (lists_cpu(controllers)) own.v1 = path;
  }
  return own;
}

/// In mountinfo, a space or a backslash of a path is a backslash and three octal digits.
std::string unescape_mount_path(std::string_view text) {
  std::string path;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 3 < text.size()) {
      path += static_cast<char>((text[i + 1] - '0') * 64 + (text[i + 2] - '0') * 8 + (text[i + 3] - '0'));
      i += 3;
    } else {
      path += text[i];
    }
  }
  return path;
}

struct CgroupMount {
  std::string top;     ///< The cgroup that is mounted. In a container, those above it are out of sight.
  std::string folder;  ///< Where it is mounted.
  bool is_v2 = false;
};

/// A line is "ID PARENT DEVICE ROOT FOLDER OPTIONS... - TYPE SOURCE SUPER_OPTIONS". See proc_pid_mountinfo(5).
std::optional<CgroupMount> parse_cpu_mount(const std::string& line) {
  std::istringstream fields(line);
  std::string skipped;
  std::string top;
  std::string folder;
  fields >> skipped >> skipped >> skipped >> top >> folder;
  while (fields && skipped != "-") fields >> skipped;
  std::string type;
  std::string super_options;
  fields >> type >> skipped >> super_options;
  if (type != "cgroup2" && !(type == "cgroup" && lists_cpu(super_options))) return std::nullopt;
  return CgroupMount{unescape_mount_path(top), unescape_mount_path(folder), type == "cgroup2"};
}

/// `cgroup` as a path below the mount's top, such as "/a/b". Empty for the top itself, and for one outside the mount.
std::string below_top(const CgroupMount& mount, const std::string& cgroup) {
  const std::string top = mount.top == "/" ? "" : mount.top;
  const bool is_below = cgroup != "/" && cgroup.starts_with(top + "/") && !cgroup.starts_with("/..");
  return is_below ? cgroup.substr(top.size()) : "";
}

/// Without a quota, v2 has "max" and v1 has -1.
std::optional<uint64_t> quota_in(const std::string& folder, bool is_v2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (is_v2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return ceil_div(quota, period);
}

/// Only Linux can confine a process to some of the cores.
unsigned allowed_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::thread::hardware_concurrency();
}

}  // namespace

std::optional<uint64_t> cgroup_cores(const std::string& root) {
  const OwnCgroups own = read_own_cgroups(root);
  std::optional<uint64_t> least;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;  // A host may have thousands of other mounts.
    const std::optional<CgroupMount> mount = parse_cpu_mount(line);
    if (!mount) continue;
    const std::string top = root + mount->folder;
    for (std::string path = below_top(*mount, mount->is_v2 ? own.v2 : own.v1);; path.erase(path.rfind('/'))) {
      const std::optional<uint64_t> quota = quota_in(top + path, mount->is_v2);
      if (quota && (!least || *quota < *least)) least = quota;
      if (path.empty()) break;
    }
  }
  return least;
}

unsigned available_cores() {
  static const uint64_t quota = cgroup_cores().value_or(UINT32_MAX);
  return std::clamp<uint64_t>(allowed_cores(), 1, quota);
}

}  // namespace tailrace
