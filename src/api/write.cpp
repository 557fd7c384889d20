#include "api/write.h"

#include "api/access.h"
#include "api/output_job.h"
#include "base/error.h"

namespace tailrace {

Summary write_scan(const Scan& scan, const Destination& destination, std::string_view format, const Options& options,
                   const Context& context, const OnProgress& on_progress) {
  const Scan::State& state = Access::state(scan);
  const bool same_allocator = context.allocator == state.context.allocator;
  OutputJob job(OutputPlan(destination, format, options), state.written_schema, context,
                same_allocator ? state.resources : nullptr);
  job.append(state.plan, on_progress);
  return job.finish();
}

Summary write_scans(std::span<const Scan>, const Destination&, std::string_view format, const Options&,
                    const Context&) {
  fail(ErrorCode::kUnsupported, "this build cannot write {}", format);
}

void check_output(const Destination& destination, std::string_view format, const Options& options) {
  const OutputPlan checked(destination, format, options);
}

}  // namespace tailrace
