// DuckDB's file systems as the library's, so that its secrets, its extensions and its limits on access all apply.
#pragma once

#include "host.h"

namespace tailrace::duck {

/// Whether `path` is a URL, and not on this machine's disks.
bool is_in_store(const std::string& path);

/// For reading. Each request fails once the client's query has been interrupted.
std::shared_ptr<FileSystem> client_file_system(ClientContext& client);

}  // namespace tailrace::duck
