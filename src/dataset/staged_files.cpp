#include "dataset/staged_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/sinks.h"

namespace tailrace {

namespace fs = std::filesystem;

StagedFiles::~StagedFiles() {
  bool is_restored = true;
  for (auto done = moves_.rbegin(); done != moves_.rend(); ++done) {
    is_restored &= std::rename(done->to.c_str(), done->from.c_str()) == 0;
  }
  // An old file that could not be put back is still in there, and must not be lost.
  std::error_code ignored;
  if (is_restored && !staging_.empty()) fs::remove_all(staging_, ignored);
  for (auto made = made_folders_.rbegin(); made != made_folders_.rend(); ++made) rmdir(made->c_str());
}

size_t StagedFiles::add(const std::string& path) {
  if (staging_.empty()) make_staging();
  targets_.push_back(folder_ / path);
  append(targets_.size() - 1, {});
  return targets_.size() - 1;
}

void StagedFiles::append(size_t file, ByteSpan bytes) {
  const std::string& name = targets_[file].native();
  Descriptor draft(open((staging_ / std::to_string(file)).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!draft) fail_system("create", name);
  DescriptorSink(draft.get(), name).write(bytes);
  if (close(draft.release()) != 0) fail_system("write", name);
}

void StagedFiles::commit() {
  make_folders(folder_);
  for (size_t file = 0; file < targets_.size(); ++file) {
    const fs::path& target = targets_[file];
    make_folders(target.parent_path());
    // A folder that is in the way stays, and makes the second move fail.
    struct stat old{};
    if (lstat(target.c_str(), &old) == 0 && !S_ISDIR(old.st_mode)) move(target, staging_ / format("{}.old", file));
    move(staging_ / std::to_string(file), target);
  }
  moves_.clear();
  made_folders_.clear();
}

void StagedFiles::make_staging() {
  make_folders(folder_);
  std::string name = folder_ / ".tailrace-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_system("write to", folder_.native());
  staging_ = name;
}

void StagedFiles::make_folders(const fs::path& folder) {
  fs::path reached;
  for (const fs::path& part : folder) {
    reached /= part;
    struct stat found{};
    if (stat(reached.c_str(), &found) == 0 && S_ISDIR(found.st_mode)) continue;
    if (mkdir(reached.c_str(), 0777) != 0) fail_system("create the folder", reached.native());
    made_folders_.push_back(reached);
  }
}

void StagedFiles::move(const fs::path& from, const fs::path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) {
    fail_system("replace", (from.parent_path() == staging_ ? to : from).native());
  }
  moves_.push_back({from, to});
}

}  // namespace tailrace
