// Arrow IPC files and streams as outputs.
#pragma once

#include <memory>

#include "arrow/ipc_format.h"
#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"

namespace tailrace {

struct IpcOptions {
  enum class Codec : uint8_t { kNone, kLz4, kZstd };

  IpcFormat format = IpcFormat::kStream;
  /// Of each buffer.
  Codec codec = Codec::kNone;
  int zstd_level = 1;
};

/// Writes Arrow IPC, with each field in the form that export_schema() gives it.
/// `sink` and `scheduler` must outlive the output.
std::unique_ptr<Output> make_ipc_output(const Field& schema, const IpcOptions& options, Sink& sink,
                                        Scheduler& scheduler);

}  // namespace tailrace
