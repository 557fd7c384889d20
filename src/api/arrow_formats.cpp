#include "api/detect.h"
#include "api/format_rows.h"
#include "api/outputs.h"
#include "arrow/ipc_input.h"
#include "arrow/ipc_output.h"

namespace tailrace {
namespace {

template <IpcFormat kForm>
Likeness detect_arrow(const FileHead& head) {
  return certain_if(detect_ipc(bytes_of(head.first_bytes())) == kForm);
}

/// Either row reads both forms.
InputPtr open_arrow(const FileBytes& bytes, const InputOptions&, Scheduler&) { return open_ipc(bytes); }

template <IpcFormat kForm>
MakeOutput arrow_output(const OptionValues& values) {
  IpcOptions options{.format = kForm};
  const Compression compression = read_compression(values, "Arrow", {"lz4", "zstd"});
  if (compression.codec == "lz4") options.codec = IpcOptions::Codec::kLz4;
  if (compression.codec == "zstd") options.codec = IpcOptions::Codec::kZstd;
  options.zstd_level = compression.level.value_or(options.zstd_level);
  return with_options(make_ipc_output, options);
}

}  // namespace

Format arrow_file_format() {
  return {.id = FormatId::kArrow,
          .name = "arrow",
          .extensions = {"arrow", "feather", "ipc"},
          .detect = detect_arrow<IpcFormat::kFile>,
          .open = open_arrow,
          .make_output = arrow_output<IpcFormat::kFile>};
}

Format arrow_stream_format() {
  return {.id = FormatId::kArrows,
          .name = "arrows",
          .extensions = {"arrows"},
          .detect = detect_arrow<IpcFormat::kStream>,
          .open = open_arrow,
          .make_output = arrow_output<IpcFormat::kStream>};
}

}  // namespace tailrace
