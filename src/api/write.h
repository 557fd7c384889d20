// Writing whole scans, which is what `convert`, `write` and `dumps` do.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tailrace/context.h"
#include "tailrace/file_system.h"
#include "tailrace/writer.h"

namespace tailrace {

/// A sink, or else the path of a file or a folder.
struct Destination {
  std::shared_ptr<Sink> sink;
  /// With a sink, it may still give the format by its extension.
  std::string path;
  /// Null means this machine's files.
  std::shared_ptr<FileSystem> file_system = nullptr;
};

/// Writes all of `scan`, under `context` instead of its own, and counts the work in its metrics.
/// An empty `format` is taken from the path's extension. A path appears only when its file is complete.
Summary write_scan(const Scan& scan, const Destination& destination, std::string_view format, const Options& options,
                   const Context& context);

/// Writes several results as Cube's multi form. The option `request` is given once for each scan.
Summary write_scans(std::span<const Scan> scans, const Destination& destination, std::string_view format,
                    const Options& options, const Context& context);

/// Checks what can be checked of an output before its input has been opened, which may take long.
void check_output(const Destination& destination, std::string_view format, const Options& options);

}  // namespace tailrace
