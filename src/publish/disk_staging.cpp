// Each writer keeps its drafts in a hidden folder of the table, and holds that folder's lock for as long as it lives.
// So a folder whose lock is free belongs to a dead writer. The lock of the table's own folder is the turn to commit.
#include <atomic>
#include <chrono>
#include <thread>

#include "base/error.h"
#include "publish/disk_commit.h"
#include "publish/file_operations.h"
#include "publish/staging.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

constexpr std::string_view kStagingPrefix = ".tailrace-";
constexpr std::string_view kStagingSuffix = ".staging";

class DiskStaging final : public Staging {
 public:
  DiskStaging(std::shared_ptr<Disk> disk, std::string table, Run& run)
      : disk_(std::move(disk)), table_(std::move(table)), run_(run), made_(*disk_) {
    settle_tables_above();
    made_.make_with_parents(table_);
    if (has_unfinished_commit(*disk_, table_)) take_turn(table_);
    clear_dead_writers_drafts();
    // Until it is locked, a rival may take the new folder for a dead writer's and remove it.
    while (!hold_) {
      run_.check_cancelled();
      folder_ = format("{}{}{}", kStagingPrefix, random_token(), kStagingSuffix);
      made_.make(path_of(folder_));
      hold_ = disk_->try_lock(path_of(folder_));
    }
  }
  DiskStaging(const DiskStaging&) = delete;
  DiskStaging& operator=(const DiskStaging&) = delete;

  ~DiskStaging() override {
    try_to([&] { remove_flat_folder(*disk_, path_of(folder_)); });
  }

  std::string new_draft() override { return join_path(folder_, std::to_string(draft_count_++)); }
  void append(const std::string& draft, ByteSpan bytes) override { disk_->append(path_of(draft), bytes); }

  std::shared_ptr<const Source> open(const Draft& draft) const override {
    return open_existing(*disk_, path_of(draft.name));
  }

  std::string scratch_folder() const override { return disk_->resolve(path_of(folder_)); }
  std::string name_tag() const override { return ""; }

  void commit(const std::function<Changes()>& plan) override {
    settle_tables_above();
    const FolderLock turn = take_turn(table_);
    const Changes changes = plan();
    run_.check_cancelled();
    commit_on_disk(*disk_, table_, changes);
    made_.keep();
  }

 private:
  std::string path_of(std::string_view name) const { return join_path(table_, name); }

  /// Waits for any rival's commit to end, and undoes that of one that died.
  FolderLock take_turn(const std::string& table) {
    constexpr std::chrono::milliseconds kPause(2);
    while (true) {
      if (FolderLock turn = disk_->try_lock(table)) {
        undo_unfinished_commit(*disk_, table);
        return turn;
      }
      if (disk_->kind(table) != Disk::Kind::kFolder) fail(ErrorCode::kIo, "cannot write to {}: it is gone", table);
      run_.check_cancelled();
      std::this_thread::sleep_for(kPause);
    }
  }

  /// A write to one partition must come after the undoing of a commit to its table, which would otherwise undo it too.
  void settle_tables_above() {
    for (std::string folder = table_; last_name(folder).find('=') != std::string_view::npos;) {
      folder = std::string(parent_folder(folder));
      const std::string table = folder.empty() ? "." : folder;
      if (has_unfinished_commit(*disk_, table)) take_turn(table);
    }
  }

  void clear_dead_writers_drafts() {
    for (const std::string& name : disk_->children(table_)) {
      if (!name.starts_with(kStagingPrefix) || !name.ends_with(kStagingSuffix)) continue;
      // Another user's may be closed to us, which is no reason to fail. A link of that name is none of ours.
      try_to([&] {
        if (disk_->resolve(path_of(name)) != join_path(disk_->resolve(table_), name)) return;
        if (const FolderLock unclaimed = disk_->try_lock(path_of(name))) remove_flat_folder(*disk_, path_of(name));
      });
    }
  }

  const std::shared_ptr<Disk> disk_;
  const std::string table_;
  Run& run_;
  MadeFolders made_;
  std::string folder_;  // Within the table's.
  FolderLock hold_;
  std::atomic<uint64_t> draft_count_ = 0;
};

}  // namespace

std::unique_ptr<Staging> disk_staging(std::shared_ptr<Disk> disk, const std::string& table, Run& run) {
  return std::make_unique<DiskStaging>(std::move(disk), table, run);
}

}  // namespace tailrace
