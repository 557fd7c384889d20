// Writing whole scans, which is what `convert`, `write` and `dumps` do.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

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

/// One table that comes as several scans, whose columns have the same names and types.
struct ScanSequence {
  Scan first;
  /// Gives the next one, or nothing at the end. It is called by the thread that drives the write.
  std::function<std::optional<Scan>()> next;
};

/// The results of Cube's multi form. The option `request` is given once for each.
using CubeResults = std::vector<Scan>;

using OutputData = std::variant<Scan, ScanSequence, CubeResults>;

/// Writes all of `data`, under `context` instead of its own, and counts the work in its first scan's metrics.
/// An empty `format` is taken from the path's extension. A path appears only when its file is complete.
Summary write_scan(OutputData data, const Destination& destination, std::string_view format, const Options& options,
                   const Context& context);

/// Checks what can be checked of an output before its input has been opened, which may take long.
void check_output(const Destination& destination, std::string_view format, const Options& options);

/// Whether the output would be text that people can read, as opposed to binary or compressed.
bool is_plain_text(std::string_view format, const Options& options);

}  // namespace tailrace
