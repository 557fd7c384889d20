#include "api/write.h"

#include "api/access.h"
#include "api/output_job.h"
#include "base/error.h"

namespace tailrace {

Summary write_scan(const Scan& scan, const Destination& destination, std::string_view format, const Options& options,
                   const Context& context) {
  const Scan::State& state = Access::state(scan);
  OutputJob job(OutputPlan(destination, format, options), state.written_schema, context, state.counters);
  job.append(state.plan);
  return job.finish();
}

Summary write_scans(std::span<const Scan> scans, const Destination& destination, std::string_view format,
                    const Options& options, const Context& context) {
  OutputPlan plan(destination, format, options);
  if (plan.format->is_file) {
    fail(ErrorCode::kInvalidArgument, "only Cube's formats take a list of results, and {} does not", plan.format->name);
  }
  const CubeOptions cube = cube_options(*plan.format, OptionValues(options, Direction::kOutput));
  std::vector<Field> schemas;
  for (const Scan& scan : scans) schemas.push_back(Access::state(scan).written_schema);

  CubeMultiOutput* results = nullptr;
  plan.make_output = [&](const Field&, Sink& sink, Scheduler& scheduler) {
    auto output = cube_multi_output(schemas, cube, sink, scheduler);
    results = output.get();
    return output;
  };
  OutputJob job(plan, make_schema({}), context);
  const ResourceScope scope(job.resources());
  for (size_t i = 0; i < scans.size(); ++i) {
    if (i > 0) results->next_result();
    job.append(Access::state(scans[i]).plan);
  }
  return job.finish();
}

void check_output(const Destination& destination, std::string_view format, const Options& options) {
  const OutputPlan checked(destination, format, options);
}

}  // namespace tailrace
