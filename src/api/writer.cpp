#include "tailrace/writer.h"

#include <algorithm>

#include "api/access.h"
#include "api/output_job.h"
#include "arrow/c_array.h"
#include "base/error.h"

namespace tailrace {
namespace {

TypePtr nullable_throughout(const Field& field) {
  return transform_fields(field, [](Field& part) { part.type = with_nullable(part.type, true); }).type;
}

/// For fields of one shape.
bool allows_nulls_of(const Field& given, const Field& wanted) {
  return (wanted.type->nullable || !given.type->nullable) &&
         std::ranges::equal(given.type->fields, wanted.type->fields, allows_nulls_of);
}

bool fits(const Field& given, const Field& wanted) {
  return given.name == wanted.name && same_type(*nullable_throughout(given), *nullable_throughout(wanted)) &&
         allows_nulls_of(given, wanted);
}

std::string describe(const Field& column) {
  return format("\"{}\" of {}{}", column.name, column.type->to_string(), column.type->nullable ? "" : " not null");
}

void check_columns(const std::vector<Field>& scanned, const std::vector<Field>& written) {
  if (scanned.size() != written.size()) {
    fail(ErrorCode::kInvalidArgument, "the scan has {} columns, but the writer has {}", scanned.size(), written.size());
  }
  for (size_t i = 0; i < scanned.size(); ++i) {
    if (fits(scanned[i], written[i])) continue;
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
  Batch imported = state_->importer.import(batch);
  // Outputs count this against the memory limit, and in buffered_bytes().
  for (const ArrayPtr& column : imported.columns) {
    imported.bytes = saturating_add(imported.bytes, decoded_bytes(*column, column->all_rows(), Measure::kAtMost));
  }
  state_->job.append(std::move(imported));
}

void Writer::append(const Scan& scan) {
  const ScanPlan& plan = Access::state(scan).plan;
  check_columns(plan.schema().type->fields, state_->importer.schema().type->fields);
  state_->job.append(plan);
}

void Writer::flush() { state_->job.flush(); }

uint64_t Writer::buffered_bytes() const { return state_->job.buffered_bytes(); }

Summary Writer::finish() { return state_->job.finish(); }

}  // namespace tailrace
