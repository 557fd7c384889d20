// Responses to Cube's /v1/load, byte for byte as Cube writes them.
//
// A wrong request or envelope is kInvalidArgument. A type that Cube refuses is kUnsupported but, as in Cube, only once
// it has a row. Neither comes after a byte of the result that it concerns.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"

namespace tailrace {

enum class CubeFormat : uint8_t { kDefault, kCompact, kColumnar };

struct CubeOptions {
  CubeFormat format = CubeFormat::kDefault;

  /// JSON, one for each result. With none, each column is a member of its own name.
  std::vector<std::string> requests = {};

  /// JSON: the response's other fields. Without it, a single result is written as its `data` alone.
  std::optional<std::string> envelope = {};
};

std::unique_ptr<Output> cube_output(const Field& schema, const CubeOptions& options, Sink& sink, Scheduler& scheduler);

/// Takes the batches of several results, one result after another.
class CubeMultiOutput : public Output {
 public:
  virtual void next_result() = 0;
};

std::unique_ptr<CubeMultiOutput> cube_multi_output(std::span<const Field> schemas, const CubeOptions& options,
                                                   Sink& sink, Scheduler& scheduler);

}  // namespace tailrace
