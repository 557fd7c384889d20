#pragma once

#include <memory>

#include "python/interpreter.h"
#include "tailrace/file_system.h"

namespace tailrace::python {

/// `store` is a Store of _store.py, or None for this machine's files. Needs the GIL, but the result is used without it.
std::shared_ptr<FileSystem> to_file_system(const nb::object& store);

}  // namespace tailrace::python
