#include "publish/folder_publisher.h"

#include <map>

#include "dataset/partition_keys.h"
#include "dataset/true_metadata.h"
#include "publish/partitioner.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

class DiscardingSink final : public Sink {
 public:
  void write(ByteSpan /*bytes*/) override {}
};

/// Also has the format refuse a type or an option now, and not at the first row.
Field checked_file_schema(const Field& schema, const PartitionBy& keys, const FileKind& kind, Scheduler& scheduler) {
  std::vector<Field> kept;
  for (const uint32_t column : keys.kept_columns()) kept.push_back(schema.type->fields[column]);
  Field file_schema = with_true_metadata(make_schema(std::move(kept), schema.metadata), schema, SameRows::kNo);
  if (!keys.fields().empty()) file_schema.metadata.push_back(partition_keys_metadata(keys.fields()));

  DiscardingSink nowhere;
  kind.make_output(file_schema, nowhere, scheduler);
  return file_schema;
}

std::unique_ptr<Staging> staging_for(const FolderWrite& write, Run& run) {
  if (const auto disk = std::dynamic_pointer_cast<Disk>(write.file_system))
    return disk_staging(disk, write.folder, run);
  return store_staging(write.file_system, write.folder, run);
}

/// A file system in which a commit's new files can already be opened, under the paths that they will have.
class CommitPreview final : public FileSystem {
 public:
  CommitPreview(const FolderWrite& write, const Staging& staging, const Changes& changes)
      : base_(write.file_system), staging_(staging) {
    for (const Changes::Addition& file : changes.added) {
      added_.push_back({.path = join_path(write.folder, file.path), .size = file.draft.bytes});
      drafts_[added_.back().path] = &file.draft;
    }
  }

  const std::vector<FileInfo>& added() const { return added_; }

  std::optional<FileInfo> info(const std::string& path) const override { return base_->info(path); }
  std::vector<FileInfo> list(const std::string& folder) const override { return base_->list(folder); }

  std::shared_ptr<const Source> open(const FileInfo& file) const override {
    const auto draft = drafts_.find(file.path);
    return draft == drafts_.end() ? base_->open(file) : staging_.open(*draft->second);
  }

 private:
  std::shared_ptr<FileSystem> base_;
  const Staging& staging_;
  std::vector<FileInfo> added_;
  std::map<std::string, const Draft*> drafts_;
};

}  // namespace

FolderPublisher::FolderPublisher(FolderWrite write, const Field& schema, Scheduler& scheduler)
    : write_(std::move(write)),
      scheduler_(scheduler),
      keys_(schema, write_.partition_by),
      file_schema_(checked_file_schema(schema, keys_, write_.files, scheduler)),
      staging_(staging_for(write_, scheduler.run())),
      maker_{.schema = file_schema_, .kind = write_.files, .staging = *staging_} {
  if (write_.mode == WriteMode::kAddPartitions || write_.mode == WriteMode::kOverwritePartitions) {
    at_start_ = stored_table();
  }
  if (keys_.fields().empty()) {
    check_partition("");
    output_ = maker_.rolling_files("", scheduler);
  } else {
    output_ =
        make_partitioner(schema, keys_, maker_, std::bind_front(&FolderPublisher::check_partition, this), scheduler);
  }
}

void FolderPublisher::read_from(const InputFiles& input) {
  overlaps_.emplace_back(input, *write_.file_system, write_.folder, write_.mode);
  // Any partition will do for an input that is a folder. Only a pattern can find some and not others.
  overlaps_.back().check_new_file(join_path(keys_.folder_of_nulls(), stem_after("") + write_.files.extension));
}

void FolderPublisher::check_partition(const std::string& partition) const {
  if (at_start_) at_start_->check_partition(partition);
}

std::vector<Draft> FolderPublisher::finish_drafts() {
  output_->finish();
  return output_->take_drafts();
}

StoredTable FolderPublisher::stored_table(std::string_view job_token) const {
  std::vector<FileInfo> files = list_table(*write_.file_system, write_.folder, scheduler_.run().context().stop);
  std::erase_if(files, [&](const FileInfo& file) {
    const bool is_of_job = !job_token.empty() && last_name(file.path).find(job_token) != std::string_view::npos;
    return is_of_job || !write_.reader->is_data(*write_.file_system, file);
  });
  const WriteMode mode = files.size() == 1 && is_placeholder(files[0]) ? WriteMode::kOverwrite : write_.mode;
  return {write_.folder, std::move(files), keys_, mode};
}

/// Whether it is the file that an empty table keeps for its schema. Other readers would find a null key in it for good,
/// so any write replaces it.
bool FolderPublisher::is_placeholder(const FileInfo& file) const {
  return !keys_.fields().empty() && parent_folder(file.path) == join_path(write_.folder, keys_.folder_of_nulls()) &&
         write_.reader->is_empty(write_.file_system, file);
}

void FolderPublisher::commit(std::vector<Draft> drafts, std::string_view job_token,
                             const std::function<void()>& before_changes) {
  if (drafts.empty()) drafts.push_back(maker_.empty_file(keys_.folder_of_nulls(), scheduler_));
  staging_->commit([&] {
    const StoredTable table = stored_table(job_token);
    StoredTable::Plan plan = table.plan(drafts, staging_->name_tag() + write_.files.extension);
    check_plan(table, plan);
    for (const Changes::Addition& file : plan.changes.added) bytes_written_ += file.draft.bytes;
    if (before_changes) before_changes();
    return std::move(plan.changes);
  });
}

void FolderPublisher::check_plan(const StoredTable& table, const StoredTable::Plan& plan) const {
  for (const InputOverlap& overlap : overlaps_) {
    for (const Changes::Addition& file : plan.changes.added) overlap.check_new_file(file.path);
    overlap.check_unchanged(table, plan.leaving);
  }

  // What is read here is not the host's input, so it is not told of it.
  Context quiet = scheduler_.run().context();
  quiet.on_warning = nullptr;
  quiet.on_progress = nullptr;
  write_.reader->check_removable(write_.file_system, plan.leaving, file_schema_, quiet);
  if (plan.staying.empty() || plan.changes.added.empty()) return;
  const auto preview = std::make_shared<CommitPreview>(write_, *staging_, plan.changes);
  write_.reader->check_readable(preview, write_.folder, plan.staying, preview->added(), quiet);
}

}  // namespace tailrace
