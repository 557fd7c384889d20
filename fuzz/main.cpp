// libFuzzer's entry points. From the repository's root: fuzzer --target=NAME CORPUS_FOLDER [libFuzzer's flags]
// The target's seeds are first written to that folder. Given a file instead, it runs that input once.
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/bytes.h"
#include "base/error.h"
#include "tailrace/file_system.h"
#include "targets.h"

namespace {

using namespace tailrace;

const fuzz::Target* chosen = nullptr;

void write_seeds(const std::string& folder) {
  size_t number = 0;
  for (const std::string& seed : chosen->seeds()) {
    const std::unique_ptr<NewFile> file = local_file_system()->create(format("{}/seed-{}", folder, number++));
    file->write(bytes_of(seed));
    file->commit();
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const fuzz::Target& target : fuzz::targets()) {
    if (*count > 2 && (*arguments)[1] == format("--target={}", target.name)) chosen = &target;
  }
  if (chosen == nullptr) {
    std::fputs("usage: fuzzer --target=NAME CORPUS_FOLDER [flags], where NAME is one of:\n", stderr);
    for (const fuzz::Target& target : fuzz::targets()) std::puts(target.name);
    std::exit(2);
  }
  if (std::filesystem::is_directory((*arguments)[2])) write_seeds((*arguments)[2]);
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, size_t size) {
  chosen->run({data, size});
  return 0;
}
