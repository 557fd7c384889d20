#include "run/cores.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace tailrace {
namespace {

using FakeFiles = std::map<std::string, std::string>;

/// 0 stands for no quota.
uint64_t cores_of_fake_tree(const std::string& cgroups, const std::string& mounts, FakeFiles files) {
  const auto root = std::filesystem::temp_directory_path() / ("tailrace-cores-" + std::to_string(getpid()));
  files["proc/self/cgroup"] = cgroups;
  files["proc/self/mountinfo"] = "21 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n" + mounts;
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }
  const uint64_t cores = cgroup_cores(root).value_or(0);
  std::filesystem::remove_all(root);
  return cores;
}

TEST_CASE("the least quota of a v2 cgroup and its ancestors counts") {
  const std::string mount = "30 21 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";
  const struct {
    const char* name;
    const char* cgroups;
    FakeFiles files;
    uint64_t cores;
  } cases[] = {
      {"none", "0::/a/b\n", {{"cg/a/b/cpu.max", "max 100000\n"}}, 0},
      {"its own, rounded up", "0::/a/b:c\n", {{"cg/a/b:c/cpu.max", "250000 100000\n"}}, 3},
      {"an ancestor's", "0::/a/b\n", {{"cg/a/b/cpu.max", "800000 100000\n"}, {"cg/a/cpu.max", "100000 50000\n"}}, 2},
      {"not a sibling's", "0::/a/b\n", {{"cg/a/b/cpu.max", "400000 100000\n"}, {"cg/a/c/cpu.max", "1 100000\n"}}, 4},
      {"a container's root", "0::/\n", {{"cg/cpu.max", "50000 100000\n"}}, 1},
      {"outside the namespace", "0::/../x\n", {{"cg/cpu.max", "200000 100000\n"}, {"x/cpu.max", "1 100000\n"}}, 2},
  };
  for (const auto& c : cases) {
    INFO(c.name);
    CHECK(cores_of_fake_tree(c.cgroups, mount, c.files) == c.cores);
  }
}

TEST_CASE("the quota of v1 is found in the hierarchy that has the cpu controller") {
  const std::string cgroups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/7/job\n0::/\n";
  const auto mounts = [](const std::string& top) {
    return "31 21 0:27 / /cpuset rw - cgroup cgroup rw,cpuset\n32 21 0:28 " + top +
           " /c\\040g rw - cgroup cgroup rw,cpu,cpuacct\n33 21 0:29 / /unified rw - cgroup2 cgroup2 rw\n";
  };
  const auto quotas = [](const FakeFiles& by_folder) {
    FakeFiles files;
    for (const auto& [folder, quota] : by_folder) {
      files[folder + "/cpu.cfs_quota_us"] = quota;
      files[folder + "/cpu.cfs_period_us"] = "100000\n";
    }
    return files;
  };
  CHECK(cores_of_fake_tree(cgroups, mounts("/"), quotas({{"c g", "-1\n"}, {"cpuset", "100000\n"}})) == 0);
  CHECK(cores_of_fake_tree(cgroups, mounts("/"),
                           quotas({{"c g/docker", "300000\n"}, {"c g/docker/7/job", "500000\n"}})) == 3);
  // A container mounts its own cgroup, while /proc still spells the whole path.
  CHECK(cores_of_fake_tree(cgroups, mounts("/docker/7"), quotas({{"c g", "600000\n"}, {"c g/job", "200000\n"}})) == 2);
}

}  // namespace
}  // namespace tailrace
