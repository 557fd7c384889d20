#include "storage/temporary_file.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "storage/descriptors.h"
#include "storage/local_file.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

std::string default_temporary_folder() {
  std::error_code problem;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(problem);
  if (problem) fail(ErrorCode::kIo, "cannot create a temporary file in TMPDIR: {}", problem.message());
  return folder;
}

}  // namespace

TemporaryFile::TemporaryFile(const std::string& folder) {
  const std::string place = folder.empty() ? default_temporary_folder() : folder;
  description_ = format("a temporary file in {}", place);
  std::string path = join_path(place, ".tailrace-XXXXXX");
  file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
  if (!file_ || unlink(path.c_str()) != 0) fail_system("create", description_);
}

uint64_t TemporaryFile::append(ByteSpan bytes) {
  const uint64_t start = size_.fetch_add(bytes.size());
  write_all_at(file_.get(), start, bytes, description_);
  return start;
}

void TemporaryFile::read(uint64_t offset, std::span<std::byte> destination) const {
  if (!read_all_at(file_.get(), offset, destination, description_)) fail_changed(description_);
}

FileBytes TemporaryFile::finish(std::string name) && {
  struct stat status{};
  if (fstat(file_.get(), &status) != 0) fail_system("read", description_);
  auto source = std::make_shared<LocalFile>(std::move(file_), status, name);
  return {std::move(source), std::move(name)};
}

}  // namespace tailrace
