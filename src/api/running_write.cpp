#include "api/running_write.h"

#include "api/access.h"
#include "api/outputs.h"
#include "base/error.h"
#include "dataset/true_metadata.h"

namespace tailrace {
namespace {

/// The scan that each result begins with.
std::span<const Scan> first_scans(const OutputData& data) {
  if (const auto* results = std::get_if<CubeResults>(&data)) return *results;
  if (const auto* sequence = std::get_if<ScanSequence>(&data)) return {&sequence->first, 1};
  return {&std::get<Scan>(data), 1};
}

std::vector<Field> result_schemas(const OutputData& data) {
  std::vector<Field> schemas;
  for (const Scan& scan : first_scans(data)) {
    const Field& schema = Access::state(scan).written_schema;
    const bool has_more_rows = std::holds_alternative<ScanSequence>(data);
    schemas.push_back(has_more_rows ? with_true_metadata(schema, schema, SameRows::kNo) : schema);
  }
  return schemas;
}

std::shared_ptr<Counters> counters_of(const OutputData& data) {
  const std::span<const Scan> scans = first_scans(data);
  return scans.empty() ? nullptr : Access::state(scans.front()).counters;
}

}  // namespace

RunningWrite::RunningWrite(OutputData data, const WritePlan& plan, Context context)
    : data_(std::move(data)), schemas_(result_schemas(data_)), scheduler_(std::move(context), counters_of(data_)) {
  const Format& format = plan.format();
  if (format.is_file && std::holds_alternative<CubeResults>(data_)) {
    fail(ErrorCode::kInvalidArgument, "only Cube's formats take a list of results, and {} does not", format.name);
  }
  const ResourceScope scope(scheduler_.resources());
  scheduler_.check_cancelled();
  publisher_ = format.is_file ? plan.start(schemas_.front(), scheduler_) : start_response(plan);
}

std::unique_ptr<Publisher> RunningWrite::start_response(const WritePlan& plan) {
  const CubeOptions cube = cube_options(plan.format(), plan.options());
  const auto make_response = [&](const Field&, Sink& sink, Scheduler& scheduler) {
    std::unique_ptr<CubeOutput> response = std::holds_alternative<CubeResults>(data_)
                                               ? cube_multi_output(schemas_, cube, sink, scheduler)
                                               : cube_output(schemas_.front(), cube, sink, scheduler);
    response_ = response.get();
    return response;
  };
  const MakeOutput make_output = compressed(make_response, text_compression(plan.format(), plan.options()));
  return plan.start_file(make_schema({}), make_output, scheduler_);
}

void RunningWrite::start_scan(const Scan& scan, const Field& schema) {
  if (const InputFiles input = input_files_of(scan); input.file_system != nullptr) publisher_->read_from(input);
  feed_.emplace(scan, schema, scheduler_);
  ++scans_started_;
}

/// Of the current result. Returns false if that has had all its scans.
bool RunningWrite::start_next_scan() {
  if (!std::exchange(has_begun_result_, true)) {
    start_scan(first_scans(data_)[result_], schemas_[result_]);
    return true;
  }
  auto* sequence = std::get_if<ScanSequence>(&data_);
  if (sequence == nullptr || !sequence->next) return false;
  const std::optional<Scan> scan = sequence->next();
  if (!scan) {
    sequence->next = nullptr;
    return false;
  }
  check_columns_fit(*scan, format("item {}", scans_started_), schemas_.front(), "the table that item 0 began");
  start_scan(*scan, schemas_.front());
  return true;
}

bool RunningWrite::step() {
  const ResourceScope scope(scheduler_.resources());
  scheduler_.check_cancelled();
  if (feed_) {
    const uint64_t rows = feed_->write_next(*publisher_);
    rows_ += rows;
    if (rows == 0) feed_.reset();
    return true;
  }
  if (start_next_scan() || (response_ != nullptr && response_->write_held_part())) return true;
  if (result_ + 1 < schemas_.size()) {
    response_->next_result();
    ++result_;
    has_begun_result_ = false;
    return true;
  }
  publisher_->finish();
  return false;
}

}  // namespace tailrace
