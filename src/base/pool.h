#pragma once

#include <memory>

#include "tailrace/context.h"

namespace tailrace {

/// The default allocator: one process-wide, fork-safe pool that keeps freed memory, because faulting in fresh pages
/// costs more than decoding into them. It takes huge pages, unless small ones prove quicker (see PageSizeChooser).
///
/// Idle memory goes back by arena (32 MiB, or one larger buffer). An arena that falls empty is offered to the kernel,
/// which takes it if memory is short, or at once if it has small pages; one that stays empty for a minute is
/// unmapped when the pool is next used.
const std::shared_ptr<Allocator>& default_allocator();

}  // namespace tailrace
