#include "api/outputs.h"

#include <algorithm>

#include "base/error.h"

namespace tailrace {

MakeOutput output_maker(const Format& format, const OptionValues& options) {
  options.check_for(format);
  return compressed(format.make_output(options), text_compression(format, options));
}

Compression read_compression(const OptionValues& options, std::string_view kind,
                             std::array<std::string_view, 2> codecs) {
  std::string codec = options.text("compression").value_or("none");
  if (codec == "none") {
    codec.clear();
  } else if (std::ranges::count(codecs, codec) == 0) {
    fail(ErrorCode::kInvalidArgument, "the compression of {} must be {}, {} or none, not \"{}\"", kind, codecs[0],
         codecs[1], codec);
  }
  // Zstandard's own command also stops at 19, since higher levels cost a reader up to 128 MiB.
  if (codec == "zstd") return {codec, options.integer("compression_level", -7, 19)};
  if (codec == "gzip") return {codec, options.integer("compression_level", 0, 9)};
  if (options.text("compression_level")) {
    fail(ErrorCode::kInvalidArgument, "compression_level applies only to zstd and gzip");
  }
  return {codec};
}

std::optional<TextCompression> text_compression(const Format& format, const OptionValues& options) {
  if (!format.is_text) return std::nullopt;
  const auto [codec, level] = read_compression(options, "text", {"gzip", "zstd"});
  // The default levels are those of the codecs' own commands.
  if (codec == "gzip") return TextCompression{TextCompression::Codec::kGzip, level.value_or(6)};
  if (codec == "zstd") return TextCompression{TextCompression::Codec::kZstd, level.value_or(3)};
  return std::nullopt;
}

MakeOutput compressed(MakeOutput make_plain, std::optional<TextCompression> compression) {
  if (!compression) return make_plain;
  return [make = std::move(make_plain), how = *compression](const Field& schema, Sink& sink, Scheduler& scheduler) {
    return compressed_output([&](Sink& plain) { return make(schema, plain, scheduler); }, how, sink, scheduler);
  };
}

}  // namespace tailrace
