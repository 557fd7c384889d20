// For a front end whose client of a store can only block.
#pragma once

#include <memory>

#include "tailrace/file_system.h"

namespace tailrace {

/// Moves the calls of `blocking` onto threads that do nothing but wait for stores. Its Sources' start_read() then
/// returns at once, with one request for each range, and a stop ends any wait for a read or a listing. Changes are
/// always waited for, so that their outcome is known. open() and a NewFile's write() stay on the caller's thread.
std::shared_ptr<FileSystem> with_request_threads(std::shared_ptr<FileSystem> blocking);

}  // namespace tailrace
