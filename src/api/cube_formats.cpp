#include "api/format_rows.h"
#include "api/outputs.h"
#include "text/outputs.h"

namespace tailrace {
namespace {

template <FormatId kId>
Format cube_format(std::string_view name) {
  const auto make_output = [](const OptionValues& options) {
    return with_options(cube_output, cube_options(format_of(kId), options));
  };
  return {.id = kId, .name = name, .is_text = true, .is_file = false, .make_output = make_output};
}

}  // namespace

CubeOptions cube_options(const Format& format, const OptionValues& options) {
  const CubeFormat shape = format.id == FormatId::kCubeCompact    ? CubeFormat::kCompact
                           : format.id == FormatId::kCubeColumnar ? CubeFormat::kColumnar
                                                                  : CubeFormat::kDefault;
  return {.format = shape, .requests = options.list("request"), .envelope = options.text("envelope")};
}

Format cube_default_format() { return cube_format<FormatId::kCubeDefault>("cube-default"); }
Format cube_compact_format() { return cube_format<FormatId::kCubeCompact>("cube-compact"); }
Format cube_columnar_format() { return cube_format<FormatId::kCubeColumnar>("cube-columnar"); }

}  // namespace tailrace
