#include "api/outputs.h"

namespace tailrace {

MakeOutput output_maker(const Format& format, const OptionValues& options) {
  options.check_for(format);
  return format.make_output(options);
}

}  // namespace tailrace
