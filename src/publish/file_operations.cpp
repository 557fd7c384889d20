#include "publish/file_operations.h"

#include <random>

#include "base/buffer.h"
#include "base/error.h"
#include "run/scheduler.h"
#include "storage/paths.h"

namespace tailrace {

std::string random_token() {
  std::random_device random;
  return format("{:08x}{:08x}", random(), random());
}

void copy_to_file(const Source& source, FileSystem& file_system, const std::string& path) {
  const std::unique_ptr<NewFile> file = file_system.create(path);
  Vector<std::byte> block(std::min(source.size(), kMiB));
  for (uint64_t offset = 0; offset < source.size(); offset += block.size()) {
    Resources::current()->check_cancelled();
    const Source::Range range{offset, {block.data(), std::min<uint64_t>(block.size(), source.size() - offset)}};
    source.read({&range, 1});
    file->write(range.destination);
  }
  file->commit();
}

std::shared_ptr<const Source> open_existing(const FileSystem& file_system, const std::string& path) {
  const std::optional<OpenedFile> file = file_system.open_if_file(path);
  if (!file) fail(ErrorCode::kIo, "cannot open {}: it is gone", path);
  return file->source;
}

void remove_flat_folder(Disk& disk, const std::string& folder) {
  for (const std::string& name : disk.children(folder)) disk.remove(join_path(folder, name));
  disk.remove_folder(folder);
}

void for_each_request(size_t count, Context context, const std::function<void(size_t)>& request) {
  // These threads only wait for the store, so there may be more of them than cores. A host's pool is taken as it is.
  constexpr unsigned kRequestsAtOnce = 16;
  if (context.threads > 1 && !context.submit) context.threads = kRequestsAtOnce;
  context.memory_limit = 0;

  Scheduler scheduler(std::move(context));
  TaskQueue requests(scheduler);
  for (size_t index = 0; index < count; ++index) {
    // The scheduler starts threads only for work that it takes to be long.
    requests.submit(kMiB, [&request, index] {
      request(index);
      return TaskQueue::Commit();
    });
  }
  requests.commit_all();
}

}  // namespace tailrace
