// From a format and its options to an Output.
#pragma once

#include <functional>
#include <memory>

#include "api/options.h"
#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"
#include "text/cube/response.h"

namespace tailrace {

/// The sink and the scheduler must outlive the output.
using MakeOutput = std::function<std::unique_ptr<Output>(const Field& schema, Sink& sink, Scheduler& scheduler)>;

/// Reads the options now, and throws kInvalidArgument for a wrong one.
MakeOutput output_maker(const Format& format, const OptionValues& options);

/// For a format that is no kind of file.
CubeOptions cube_options(const Format& format, const OptionValues& options);

}  // namespace tailrace
