#include <dlfcn.h>

#include <string>
#include <vector>

#include "base/error.h"
#include "cli/arrow_parquet.h"
#include "cli/command.h"

namespace tailrace::cli {
namespace {

/// Arrow's libraries are loaded only now, so that commands which read no Parquet start ten times sooner. RTLD_DEEPBIND
/// keeps them to their own copies of the libraries that we use too.
std::unique_ptr<ParquetReader> open_parquet(const FileBytes& bytes, TimeUnit int96_unit) {
  void* module = dlopen("libtailrace_arrow.so", RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
  if (module == nullptr) {
    fail(ErrorCode::kUnsupported, "reading Parquet needs a build with TAILRACE_ARROW: {}", dlerror());
  }
  const auto open = reinterpret_cast<decltype(&tailrace_open_parquet)>(dlsym(module, "tailrace_open_parquet"));
  return std::unique_ptr<ParquetReader>(open(bytes, int96_unit));
}

}  // namespace
}  // namespace tailrace::cli

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return tailrace::cli::run_cli(arguments, {.open_parquet = tailrace::cli::open_parquet});
}
