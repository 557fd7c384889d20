#include <dlfcn.h>

#include <string>
#include <vector>

#include "base/error.h"
#include "cli/arrow_parquet.h"
#include "cli/command.h"

namespace tailrace::cli {
namespace {

/// Arrow's library exports another release of simdjson under the same names as ours, so linking it would have one of us
/// call the other's. RTLD_DEEPBIND keeps each to its own, and commands that read no Parquet start ten times sooner.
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
