#include "base/version.h"

namespace tailrace {

const char* version() { return TAILRACE_VERSION; }

}  // namespace tailrace
