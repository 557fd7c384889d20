// From a format and its options to an Output.
#pragma once

#include <array>

#include "api/options.h"
#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"
#include "text/compressed_output.h"
#include "text/cube/response.h"

namespace tailrace {

/// Reads the options now, and throws kInvalidArgument for a wrong one.
MakeOutput output_maker(const Format& format, const OptionValues& options);

/// The options `compression` and `compression_level`.
struct Compression {
  /// Empty for none.
  std::string codec;
  std::optional<int> level;
};

/// Throws kInvalidArgument, which names the `kind` of output, unless the codec is "none" or among `codecs`.
Compression read_compression(const OptionValues& options, std::string_view kind,
                             std::array<std::string_view, 2> codecs);

/// Nothing for plain text, and for a format that is not text.
std::optional<TextCompression> text_compression(const Format& format, const OptionValues& options);

MakeOutput compressed(MakeOutput make_plain, std::optional<TextCompression> compression);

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
