#include <string>
#include <vector>

#include "cli/arrow_parquet.h"
#include "cli/command.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  tailrace::Importers importers;
#ifdef TAILRACE_ARROW
  importers.open_parquet = tailrace::cli::open_arrow_parquet;
#endif
  return tailrace::cli::run_cli(arguments, importers);
}
