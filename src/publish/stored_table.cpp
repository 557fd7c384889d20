#include "publish/stored_table.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"
#include "base/assert.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

template <class Keys, class Name>
std::string describe_keys(const Keys& keys, Name name) {
  std::string text;
  for (const auto& key : keys) text.append(text.empty() ? "partitioned by " : ", ").append(key.*name);
  return text.empty() ? "not partitioned" : text;
}

}  // namespace

std::string stem_after(std::string_view name) {
  if (name.empty()) return "part-0";
  constexpr std::string_view kSecond = "part-00001";
  if (name < kSecond) return std::string(kSecond);

  constexpr size_t kDigits = 5;
  const std::string_view stem = name.substr(0, name.find('.'));
  const size_t counter_at = stem.size() - std::min(stem.size(), kDigits);
  const std::string counter(stem.substr(counter_at));
  if (counter.size() == kDigits && std::ranges::all_of(counter, ascii::is_digit) && counter != "99999") {
    return format("{}{:05}", stem.substr(0, counter_at), std::stoi(counter) + 1);
  }
  return format("{}_00001", stem);  // An underscore sorts after the dot that follows the old stem.
}

StoredTable::StoredTable(std::string folder, std::vector<FileInfo> files, const PartitionBy& keys, WriteMode mode)
    : folder_(std::move(folder)), files_(std::move(files)), mode_(mode) {
  std::optional<std::string_view> last_parent;  // Neighbours mostly share it, and so their partition.
  Partition* partition = nullptr;
  std::optional<size_t> first_with_other_keys;
  for (size_t index = 0; index < files_.size(); ++index) {
    const std::string_view path = relative_path(files_[index]);
    const std::string_view parent = parent_folder(path);
    if (std::exchange(last_parent, parent) != parent) {
      const std::optional<std::string> ours = keys.partition_of(path);
      if (!ours && !first_with_other_keys) first_with_other_keys = index;
      partition = ours ? &partitions_.try_emplace(*ours, Partition{.folder = *ours}).first->second : nullptr;
      const bool has_only_keys = std::cmp_equal(std::ranges::count(path, '/'), keys.fields().size());
      if (partition != nullptr && has_only_keys) partition->folder = parent;
    }
    if (partition != nullptr) partition->files.push_back(index);
  }

  // An append need not tell which rows it replaces, so it may join any one of the layouts that a folder already has.
  const bool joins_a_layout = mode == WriteMode::kAppend && !partitions_.empty();
  if (!first_with_other_keys || mode == WriteMode::kOverwrite || joins_a_layout) return;
  const FileInfo& other = files_[*first_with_other_keys];
  fail(ErrorCode::kInvalidArgument,
       "{} is {}, but this write is {}; give the same partition_by, or mode=overwrite to replace the whole table",
       partitions_.empty() ? folder_ : other.path,
       describe_keys(partition_values(relative_path(other)), &PartitionValue::key),
       describe_keys(keys.fields(), &Field::name));
}

std::string_view StoredTable::relative_path(const FileInfo& file) const {
  return std::string_view(file.path).substr(join_path(folder_, "").size());
}

void StoredTable::check_partition(const std::string& partition) const {
  const auto found = partitions_.find(partition);
  if (mode_ != WriteMode::kAddPartitions || found == partitions_.end()) return;
  if (partition.empty()) {
    fail(ErrorCode::kInvalidArgument, "{} already has files; give mode=append to add to them, or mode=overwrite",
         folder_);
  }
  fail(ErrorCode::kInvalidArgument,
       "{} already has files; give mode=append to add to them, mode=overwrite_partitions to replace the partitions "
       "that get rows, or mode=overwrite to replace the whole table",
       join_path(folder_, found->second.folder));
}

StoredTable::Plan StoredTable::plan(std::span<const Draft> drafts, const std::string& suffix) const {
  const bool may_be_left_empty = mode_ == WriteMode::kOverwrite || files_.empty();
  std::map<std::string, std::vector<const Draft*>> by_partition;
  for (const Draft& draft : drafts) {
    if (draft.rows != 0) by_partition[draft.partition].push_back(&draft);
  }
  if (by_partition.empty() && may_be_left_empty && !drafts.empty()) by_partition[drafts[0].partition] = {drafts.data()};

  Plan plan{.changes = {.must_sync = !files_.empty()}};
  std::vector<bool> is_leaving(files_.size(), mode_ == WriteMode::kOverwrite);
  for (const auto& [partition, its_drafts] : by_partition) {
    check_partition(partition);
    add_partition(partition, its_drafts, suffix, plan.changes);
    if (const auto old = partitions_.find(partition);
        mode_ == WriteMode::kOverwritePartitions && old != partitions_.end()) {
      for (const size_t file : old->second.files) is_leaving[file] = true;
    }
  }

  std::map<std::string_view, Changes::Addition*> by_path;
  for (Changes::Addition& file : plan.changes.added) by_path[file.path] = &file;
  for (size_t index = 0; index < files_.size(); ++index) {
    (is_leaving[index] ? plan.leaving : plan.staying).push_back(files_[index]);
    const std::string_view path = relative_path(files_[index]);
    if (const auto successor = by_path.find(path); successor != by_path.end()) {
      TAILRACE_ASSERT(is_leaving[index]);
      successor->second->replaces = true;
      successor->second->model = path;
    } else if (is_leaving[index]) {
      plan.changes.removed.emplace_back(path);
    }
  }
  return plan;
}

void StoredTable::add_partition(const std::string& partition, std::span<const Draft* const> drafts,
                                const std::string& suffix, Changes& changes) const {
  std::string folder = partition;
  std::string model;
  std::string last;
  if (const auto old = partitions_.find(partition); old != partitions_.end()) {
    folder = old->second.folder;
    for (const size_t file : old->second.files) {
      model = relative_path(files_[file]);
      if (mode_ == WriteMode::kAppend && parent_folder(model) == folder) last = last_name(model);
    }
  }
  for (const Draft* draft : drafts) {
    if (!draft->is_in_place) last = stem_after(last).append(suffix);
    changes.added.push_back({*draft, draft->is_in_place ? draft->name : join_path(folder, last), false, model});
  }
}

std::string StoredTable::stem_after_all() const {
  std::string_view last;
  for (const FileInfo& file : files_) last = std::max(last, last_name(file.path));
  return stem_after(last);
}

}  // namespace tailrace
