#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/sinks.h"
#include "import/import.h"

namespace tailrace {

FileBytes spool(const ReadSome& read, const std::string& name, const std::stop_token& stop) {
  std::error_code problem;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(problem);
  if (problem) fail(ErrorCode::kIo, "cannot keep a copy of {} in TMPDIR: {}", name, problem.message());
  std::string path = folder / "tailrace-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file || unlink(path.c_str()) != 0) fail_system("create", path);

  DescriptorSink sink(file.get(), format("the copy of {} in {}", name, folder.string()));
  Vector<std::byte> buffer(kMiB);
  uint64_t size = 0;
  while (const size_t count = read(buffer)) {
    check_not_stopped(stop);
    sink.write(buffer.bytes().first(count));
    size += count;
  }
  return {std::move(file), size, name};
}

}  // namespace tailrace
