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

/// Takes the batches of each result, one result after another.
class CubeOutput : public Output {
 public:
  /// Once a result has all its rows, writes the next part of what had to wait for that, and returns whether there was
  /// one. It lets the caller take the bytes in between; next_result() and finish() write whatever is left.
  virtual bool write_held_part() = 0;

  virtual void next_result() = 0;
};

std::unique_ptr<CubeOutput> cube_output(const Field& schema, const CubeOptions& options, Sink& sink,
                                        Scheduler& scheduler);

std::unique_ptr<CubeOutput> cube_multi_output(std::span<const Field> schemas, const CubeOptions& options, Sink& sink,
                                              Scheduler& scheduler);

}  // namespace tailrace
