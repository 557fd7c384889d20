#include "tailrace/writer.h"

#include "api/access.h"
#include "api/output_job.h"
#include "arrow/c_array.h"
#include "base/error.h"

namespace tailrace {
namespace {

/// Whether the values of `given` can be written as `wanted`, which may allow nulls where `given` does not.
bool fits(const TypePtr& given, const TypePtr& wanted) {
  if (given->nullable && !wanted->nullable) return false;
  if (given->fields.size() != wanted->fields.size()) return false;
  std::vector<Field> fields = given->fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fits(fields[i].type, wanted->fields[i].type)) return false;
    fields[i].type = wanted->fields[i].type;
  }
  return same_type(*with_nullable(with_fields(given, std::move(fields)), wanted->nullable), *wanted);
}

std::string describe(const Field& column) {
  return format("\"{}\" of {}{}", column.name, column.type->to_string(), column.type->nullable ? "" : " not null");
}

void check_columns(const std::vector<Field>& scanned, const std::vector<Field>& written) {
  if (scanned.size() != written.size()) {
    fail(ErrorCode::kInvalidArgument, "the scan has {} columns, but the writer has {}", scanned.size(), written.size());
  }
  for (size_t i = 0; i < scanned.size(); ++i) {
    if (scanned[i].name == written[i].name && fits(scanned[i].type, written[i].type)) continue;
    fail(ErrorCode::kInvalidArgument, "column {} of the scan is {}, but the writer expects {}", i, describe(scanned[i]),
         describe(written[i]));
  }
}

}  // namespace

struct Writer::State {
  State(const OutputPlan& plan, const ArrowSchema& schema, Context context)
      : importer(schema), job(plan, importer.schema(), std::move(context)) {}

  BatchImporter importer;
  OutputJob job;
};

Writer::Writer(std::shared_ptr<Sink> sink, const ArrowSchema& schema, std::string_view format, const Options& options,
               Context context)
    : state_(std::make_unique<State>(OutputPlan({.sink = std::move(sink)}, format, options), schema,
                                     std::move(context))) {}

Writer::Writer(const std::string& path, const ArrowSchema& schema, std::string_view format, const Options& options,
               Context context)
    : state_(std::make_unique<State>(OutputPlan({.path = path}, format, options), schema, std::move(context))) {}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::append(ArrowArray* batch) {
  const ResourceScope scope(state_->job.resources());
  state_->job.append(state_->importer.import(batch));
}

void Writer::append(const Scan& scan) {
  const ScanPlan& plan = Access::state(scan).plan;
  check_columns(plan.schema().type->fields, state_->importer.schema().type->fields);
  state_->job.append(plan, {});
}

void Writer::flush() { state_->job.flush(); }

uint64_t Writer::buffered_bytes() const { return state_->job.buffered_bytes(); }

Summary Writer::finish() { return state_->job.finish(); }

}  // namespace tailrace
