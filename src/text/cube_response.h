// Responses to Cube's /v1/load, byte for byte as Cube writes them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scan/output.h"
#include "scan/scheduler.h"
#include "tailrace/io.h"

namespace tailrace {

enum class CubeFormat : uint8_t { kDefault, kCompact, kColumnar };

struct CubeOptions {
  CubeFormat format = CubeFormat::kDefault;

  /// JSON: an object, or for the multi form an array with one for each result.
  std::optional<std::string> request;

  /// JSON: the response's other fields. Without it, a single result is written as its `data` alone.
  std::optional<std::string> envelope;
};

/// The outputs of a response's results, one for each schema. They share the sink: finish each before writing to the
/// next. Throws kInvalidArgument for a wrong request or envelope. As in Cube, a type is refused only once it has a row.
std::vector<std::unique_ptr<Output>> cube_outputs(std::span<const Field> schemas, const CubeOptions& options,
                                                  Sink& sink, Scheduler& scheduler);

}  // namespace tailrace
