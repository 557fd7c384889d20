// A job's id is the stem of its files' names in a store, a dot, and its token.
#include "publish/job.h"

#include <set>

#include "publish/file_operations.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

std::string token_of_job(const std::string& id) { return id.substr(id.rfind('.') + 1); }
std::string marker_of_job(const std::string& id) { return ".tailrace_job-" + token_of_job(id); }

[[noreturn]] void fail_job_ended(const std::string& table) {
  fail(ErrorCode::kIo, "the job that was writing {} has ended", table);
}

class DiskJob final : public Job {
 public:
  DiskJob(std::shared_ptr<Disk> disk, std::string table, const std::string& id)
      : disk_(std::move(disk)), table_(std::move(table)), folder_(marker_of_job(id)) {}

  std::vector<Draft> hand_over(FolderPublisher& publisher, uint32_t /*task*/) override {
    std::vector<Draft> drafts = publisher.finish_drafts();
    check_open();
    // The driver may be on another machine, which cannot sync what this one wrote.
    std::vector<std::string> paths;
    paths.reserve(drafts.size());
    for (const Draft& draft : drafts) paths.push_back(join_path(table_, draft.name));
    disk_->sync(paths);

    const std::string attempt = random_token();
    for (size_t index = 0; index < drafts.size(); ++index) {
      drafts[index].name = join_path(folder_, format("{}-{}", attempt, index));
      disk_->rename(paths[index], join_path(table_, drafts[index].name));
    }
    return drafts;
  }

  void commit(FolderPublisher& publisher, std::vector<Draft> drafts) override {
    check_open();
    publisher.commit(std::move(drafts));
    try_to([&] { abort(); });  // What is left there is of attempts that do not count.
  }

  void abort() override { remove_flat_folder(*disk_, join_path(table_, folder_)); }

 private:
  void create_marker() override { disk_->make_folder(join_path(table_, folder_)); }

  void check_open() const {
    if (disk_->kind(join_path(table_, folder_)) != Disk::Kind::kFolder) fail_job_ended(table_);
  }

  const std::shared_ptr<Disk> disk_;
  const std::string table_;
  const std::string folder_;  // Within the table's.
};

class StoreJob final : public Job {
 public:
  StoreJob(const FolderWrite& write, std::string id)
      : store_(write.file_system),
        table_(write.folder),
        extension_(write.files.extension),
        id_(std::move(id)),
        marker_(join_path(table_, marker_of_job(id_))) {}

  std::vector<Draft> hand_over(FolderPublisher& publisher, uint32_t task) override {
    const std::vector<Draft> spooled = publisher.finish_drafts();
    const std::string attempt = random_token();
    std::vector<Draft> placed = spooled;
    for (size_t index = 0; index < placed.size(); ++index) {
      const std::string name = format("{}-{:07}-{}-{:07}{}", id_, task, attempt, index, extension_);
      placed[index].name = join_path(placed[index].partition, name);
      placed[index].is_in_place = true;
    }
    check_open();
    try {
      for_each_request(placed.size(), publisher.context(), [&](size_t index) {
        const std::string path = join_path(table_, placed[index].name);
        store_->make_folders(std::string(parent_folder(path)));
        copy_to_file(*publisher.staging().open(spooled[index]), *store_, path);
      });
      // The driver removes the marker before it looks for files to remove. So either it sees these, or this fails.
      check_open();
    } catch (...) {
      for (const Draft& draft : placed) try_to([&] { store_->remove(join_path(table_, draft.name)); });
      throw;
    }
    return placed;
  }

  void commit(FolderPublisher& publisher, std::vector<Draft> drafts) override {
    check_open();
    std::set<std::string> committed;
    for (const Draft& draft : drafts) committed.insert(join_path(table_, draft.name));
    publisher.commit(std::move(drafts), token_of_job(id_), [&] {
      // First while an abort can still take everything back, and then for attempts that were under way.
      remove_files_except(committed);
      store_->remove(marker_);
      try_to([&] { remove_files_except(committed); });
    });
  }

  void abort() override {
    if (!store_->info(marker_)) return;
    remove_files_except({});
    store_->remove(marker_);
    remove_files_except({});
  }

 private:
  void create_marker() override {
    store_->make_folders(table_);
    store_->create(marker_)->commit();
  }

  void check_open() const {
    if (!store_->info(marker_)) fail_job_ended(table_);
  }

  void remove_files_except(const std::set<std::string>& kept) const {
    for (const FileInfo& file : list_table(*store_, table_)) {
      if (last_name(file.path).starts_with(id_) && !kept.contains(file.path)) store_->remove(file.path);
    }
  }

  const std::shared_ptr<FileSystem> store_;
  const std::string table_;
  const std::string extension_;
  const std::string id_;
  const std::string marker_;
};

}  // namespace

std::string Job::begin(FolderPublisher& publisher) {
  std::string id = format("{}.{}", publisher.stored_table().stem_after_all(), random_token());
  find(publisher.request(), id)->create_marker();
  return id;
}

std::unique_ptr<Job> Job::find(const FolderWrite& write, const std::string& id) {
  if (const auto disk = std::dynamic_pointer_cast<Disk>(write.file_system)) {
    return std::make_unique<DiskJob>(disk, write.folder, id);
  }
  return std::make_unique<StoreJob>(write, id);
}

}  // namespace tailrace
