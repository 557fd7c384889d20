// A store can neither rename nor lock. So new files wait on this machine, are uploaded under names that no other
// writer can choose, and never replace an old one. Old files are removed only once all the new ones are there.
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/extent.h"
#include "publish/file_operations.h"
#include "publish/staging.h"
#include "storage/paths.h"
#include "storage/temporary_file.h"

namespace tailrace {
namespace {

/// A draft whose parts lie scattered in a temporary file.
class SpooledDraft final : public Source {
 public:
  explicit SpooledDraft(std::shared_ptr<TemporaryFile> spool) : spool_(std::move(spool)) {}

  void append(ByteSpan bytes) {
    if (bytes.empty()) return;
    parts_.emplace(size_, Extent{spool_->append(bytes), bytes.size()});
    size_ += bytes.size();
  }

  uint64_t size() const override { return size_; }

  void read(std::span<const Range> ranges) const override {
    for (Range wanted : ranges) {
      while (!wanted.destination.empty()) {
        const auto& [start, part] = *std::prev(parts_.upper_bound(wanted.offset));
        const uint64_t skipped = wanted.offset - start;
        const uint64_t length = std::min<uint64_t>(part.length - skipped, wanted.destination.size());
        spool_->read(part.offset + skipped, wanted.destination.first(length));
        wanted = {wanted.offset + length, wanted.destination.subspan(length)};
      }
    }
  }

 private:
  std::shared_ptr<TemporaryFile> spool_;
  std::map<uint64_t, Extent> parts_;  // By their offsets in the draft.
  uint64_t size_ = 0;
};

class StoreStaging final : public Staging {
 public:
  StoreStaging(std::shared_ptr<FileSystem> store, std::string table, Run& run)
      : store_(std::move(store)), table_(std::move(table)), run_(run) {}

  std::string new_draft() override {
    const std::lock_guard lock(mutex_);
    std::string name = std::to_string(drafts_.size());
    drafts_.emplace(name, std::make_shared<SpooledDraft>(spool_));
    return name;
  }

  void append(const std::string& draft, ByteSpan bytes) override { spooled(draft)->append(bytes); }

  std::shared_ptr<const Source> open(const Draft& draft) const override {
    if (draft.is_in_place) return open_existing(*store_, join_path(table_, draft.name));
    return spooled(draft.name);
  }

  std::string scratch_folder() const override { return ""; }
  std::string name_tag() const override { return "." + token_; }

  void commit(const std::function<Changes()>& plan) override {
    Changes changes = plan();
    std::erase_if(changes.added, [](const Changes::Addition& file) { return file.draft.is_in_place; });
    upload(changes.added);
    at_place([&] { return format("the new files of {} are in place, but not all of the old ones are gone", table_); },
             [&] { remove(changes.removed); });
  }

 private:
  std::shared_ptr<SpooledDraft> spooled(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    return drafts_.at(name);
  }

  void upload(std::span<const Changes::Addition> files) {
    std::vector<std::string> begun;
    try {
      for_each_request(files.size(), run_.context(), [&](size_t index) {
        const std::string path = join_path(table_, files[index].path);
        {
          // An upload that reports a failure may still have arrived.
          const std::lock_guard lock(mutex_);
          begun.push_back(files[index].path);
        }
        store_->make_folders(std::string(parent_folder(path)));
        copy_to_file(*open(files[index].draft), *store_, path);
      });
    } catch (...) {
      try_to([&] { remove(begun); });
      throw;
    }
  }

  /// A stop does not end this, since half of it would leave rows in the table twice.
  void remove(std::span<const std::string> paths) {
    Context unstoppable = run_.context();
    unstoppable.stop = {};
    for_each_request(paths.size(), unstoppable, [&](size_t index) { store_->remove(join_path(table_, paths[index])); });
  }

  const std::shared_ptr<FileSystem> store_;
  const std::string table_;
  Run& run_;
  const std::string token_ = random_token();
  const std::shared_ptr<TemporaryFile> spool_ = std::make_shared<TemporaryFile>();

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<SpooledDraft>> drafts_;
};

}  // namespace

std::unique_ptr<Staging> store_staging(std::shared_ptr<FileSystem> store, const std::string& table, Run& run) {
  return std::make_unique<StoreStaging>(std::move(store), table, run);
}

}  // namespace tailrace
