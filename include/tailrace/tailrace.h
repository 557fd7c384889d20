// The whole C++ API. Start at File to read, and at Writer to write. The C API is in c.h.
#pragma once

#include "tailrace/error.h"
#include "tailrace/file.h"
#include "tailrace/writer.h"
