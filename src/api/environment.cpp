#include "api/environment.h"

#include <unistd.h>

#include "base/version.h"
#include "kernels/dispatch.h"
#include "run/cores.h"
#include "storage/pipes.h"

namespace tailrace {

About about() { return {.version = version(), .simd_level = kernels::simd_level()}; }

Context default_context() { return {.threads = available_cores()}; }

std::shared_ptr<Sink> standard_output() { return descriptor_sink(STDOUT_FILENO, "standard output"); }

}  // namespace tailrace
