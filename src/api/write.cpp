#include "api/write.h"

#include "api/access.h"
#include "api/output_job.h"
#include "base/error.h"

namespace tailrace {
namespace {

/// Outputs that share a sink and take their turns. There is at least one.
class OutputSequence final : public Output {
 public:
  explicit OutputSequence(std::vector<std::unique_ptr<Output>> outputs) : outputs_(std::move(outputs)) {}

  void advance() { outputs_[current_++]->finish(); }

  void write(Batch batch) override { outputs_[current_]->write(std::move(batch)); }
  void flush() override { outputs_[current_]->flush(); }
  void finish() override { outputs_[current_]->finish(); }
  uint64_t buffered_bytes() const override { return outputs_[current_]->buffered_bytes(); }

 private:
  std::vector<std::unique_ptr<Output>> outputs_;
  size_t current_ = 0;
};

/// The JSON array that asks for the multi form.
std::string request_array(const std::vector<std::string>& requests, size_t results) {
  if (requests.size() != results) {
    fail(ErrorCode::kInvalidArgument, "there are {} results, but {} requests", results, requests.size());
  }
  std::string array = "[";
  for (const std::string& request : requests) array.append(array.size() == 1 ? "" : ",").append(request);
  return array + "]";
}

}  // namespace

Summary write_scan(const Scan& scan, const Destination& destination, std::string_view format, const Options& options,
                   const Context& context, const OnProgress& on_progress) {
  const Scan::State& state = Access::state(scan);
  const bool same_allocator = context.allocator == state.context.allocator;
  OutputJob job(OutputPlan(destination, format, options), state.written_schema, context,
                same_allocator ? state.resources : nullptr);
  job.append(state.plan, on_progress);
  return job.finish();
}

Summary write_scans(std::span<const Scan> scans, const Destination& destination, std::string_view format,
                    const Options& options, const Context& context) {
  OutputPlan plan(destination, format, options);
  if (plan.format->is_file) {
    fail(ErrorCode::kInvalidArgument, "only Cube's formats take a list of results, and {} does not", plan.format->name);
  }
  const OptionValues values(options, Direction::kOutput);
  CubeOptions cube = cube_options(*plan.format, values);
  cube.request = request_array(values.list("request"), scans.size());
  std::vector<Field> schemas;
  for (const Scan& scan : scans) schemas.push_back(Access::state(scan).written_schema);

  OutputSequence* results = nullptr;
  plan.make_output = [&](const Field&, Sink& sink, Scheduler& scheduler) {
    auto sequence = std::make_unique<OutputSequence>(cube_outputs(schemas, cube, sink, scheduler));
    results = sequence.get();
    return sequence;
  };
  OutputJob job(plan, Field(), context);
  const ResourceScope scope(job.resources());
  for (size_t i = 0; i < scans.size(); ++i) {
    if (i > 0) results->advance();
    job.append(Access::state(scans[i]).plan, {});
  }
  return job.finish();
}

void check_output(const Destination& destination, std::string_view format, const Options& options) {
  const OutputPlan checked(destination, format, options);
}

}  // namespace tailrace
