// Writing whole scans, which is what `convert`, `write` and `dumps` do.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tailrace/context.h"
#include "tailrace/writer.h"

namespace tailrace {

/// A sink, or else a local path, which with `partition_by` is a folder.
struct Destination {
  std::shared_ptr<Sink> sink;
  /// With a sink, it may still give the format by its extension.
  std::string path;
};

struct Progress {
  /// Rows of the input that the scan has passed, kept or not, and how many it may pass in all, if that is known.
  uint64_t rows_scanned = 0;
  std::optional<uint64_t> rows_to_scan;
  uint64_t bytes_read = 0;
  Summary written;
};

/// Called on the writing thread after each batch. It may throw, to end the work. A filter that keeps nothing gives no
/// batches, so an interrupt should use Context::stop.
using OnProgress = std::function<void(const Progress&)>;

/// Writes all of `scan`, under `context` instead of its own, and counts the work in its metrics.
/// An empty `format` is taken from the path's extension. A path appears only when its file is complete.
Summary write_scan(const Scan& scan, const Destination& destination, std::string_view format, const Options& options,
                   const Context& context, const OnProgress& on_progress = {});

/// Writes several results as Cube's multi form. The option `request` is given once for each scan.
Summary write_scans(std::span<const Scan> scans, const Destination& destination, std::string_view format,
                    const Options& options, const Context& context);

/// Checks what can be checked of an output before its input has been opened, which may take long.
void check_output(const Destination& destination, std::string_view format, const Options& options);

}  // namespace tailrace
