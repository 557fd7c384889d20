// From a format and its options to an Output.
#pragma once

#include "api/options.h"
#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"
#include "text/cube/response.h"

namespace tailrace {

/// Reads the options now, and throws kInvalidArgument for a wrong one.
MakeOutput output_maker(const Format& format, const OptionValues& options);

/// For a format that is no kind of file.
CubeOptions cube_options(const Format& format, const OptionValues& options);

/// Fixes the options of a function that makes outputs.
template <class Make, class FormatOptions>
MakeOutput with_options(Make make, FormatOptions options) {
  return [make, options = std::move(options)](const Field& schema, Sink& sink, Scheduler& scheduler) {
    return make(schema, options, sink, scheduler);
  };
}

}  // namespace tailrace
