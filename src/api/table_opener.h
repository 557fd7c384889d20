// From the files that were found to one table.
#pragma once

#include "api/access.h"
#include "api/input_options.h"

namespace tailrace {

/// Unless the options give a schema, this opens every file to learn its columns: remote ones with many requests in
/// flight, and all of them on the threads of `scheduler`, which is one of `run`.
File::State open_table(TableOrigin origin, const InputOptions& options, const std::shared_ptr<Run>& run,
                       Scheduler& scheduler);

/// The same without the files that are too damaged to open; see open_undamaged().
File::State open_undamaged_table(TableOrigin origin, const InputOptions& options, const std::shared_ptr<Run>& run,
                                 Scheduler& scheduler, std::vector<std::string>& problems);

}  // namespace tailrace
