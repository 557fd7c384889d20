#include "api/write.h"

#include "api/access.h"
#include "api/outputs.h"
#include "api/write_plan.h"
#include "base/error.h"

namespace tailrace {

Summary write_scan(const Scan& scan, const Destination& destination, std::string_view format, const Options& options,
                   const Context& context) {
  const Scan::State& state = Access::state(scan);
  const WritePlan plan(destination, format, options);
  Scheduler scheduler(context, state.counters);
  const ResourceScope scope(scheduler.resources());
  scheduler.check_cancelled();
  const std::unique_ptr<Publisher> publisher = plan.start(state.written_schema, scheduler);
  publisher->read_from(input_files_of(scan));
  const uint64_t rows = write_rows(scan, state.written_schema, *publisher, scheduler);
  scheduler.check_cancelled();
  publisher->finish();
  return {.rows = rows, .bytes = publisher->bytes_written()};
}

Summary write_scans(std::span<const Scan> scans, const Destination& destination, std::string_view format,
                    const Options& options, const Context& context) {
  const WritePlan plan(destination, format, options);
  if (plan.format().is_file) {
    fail(ErrorCode::kInvalidArgument, "only Cube's formats take a list of results, and {} does not",
         plan.format().name);
  }
  const CubeOptions cube = cube_options(plan.format(), OptionValues(options, Direction::kOutput));
  std::vector<Field> schemas;
  for (const Scan& scan : scans) schemas.push_back(Access::state(scan).written_schema);

  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  CountedFile file(plan.create_file());
  const std::unique_ptr<CubeMultiOutput> results = cube_multi_output(schemas, cube, file, scheduler);
  uint64_t rows = 0;
  for (size_t i = 0; i < scans.size(); ++i) {
    if (i > 0) results->next_result();
    rows += write_rows(scans[i], schemas[i], *results, scheduler);
  }
  results->finish();
  file.commit();
  return {.rows = rows, .bytes = file.bytes()};
}

void check_output(const Destination& destination, std::string_view format, const Options& options) {
  const WritePlan checked(destination, format, options);
}

}  // namespace tailrace
