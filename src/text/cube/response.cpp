#include "text/cube/response.h"

#include <exception>

#include "text/cube/arrow_types.h"
#include "text/cube/envelope.h"
#include "text/cube/members.h"
#include "text/cube/records.h"
#include "text/quoting.h"
#include "text/text_writer.h"

namespace tailrace {
namespace text {
namespace {

/// The `data` of one result.
class Result {
 public:
  Result(const Field& schema, const Json& request, CubeFormat format)
      : schema_(schema), format_(format), type_error_(cube_type_error(schema)) {
    try {
      members_ = plan_members(schema, request, format);
    } catch (const Error&) {
      // Cube reports a type first, if there turn out to be rows.
      if (!type_error_) throw;
      member_error_ = std::current_exception();
    }
  }

  void begin(TextWriter& writer) const {
    if (format_ == CubeFormat::kDefault) return writer.write_text("[");
    std::string names;
    for (const std::string& name : members_.names) names.append(names.empty() ? "" : ",").append(json_string(name));
    writer.write_text(
        format("{{\"members\":[{}],\"{}\":[", names, format_ == CubeFormat::kCompact ? "dataset" : "columns"));
  }

  void write(BatchPtr batch, TextWriter& writer) {
    if (type_error_) fail(ErrorCode::kUnsupported, "{}", *type_error_);
    if (batch->columns.empty()) return;  // Cube counts rows by the first column.
    if (format_ == CubeFormat::kColumnar) return held_.push_back(std::move(batch));
    if (!rows_) rows_ = std::make_shared<RowSequence>(row_layout());
    writer.write_rows(rows_, batch);
  }

  /// One batch of one column.
  bool write_held_part(TextWriter& writer) {
    if (member_error_) std::rethrow_exception(member_error_);
    if (format_ != CubeFormat::kColumnar || next_member_ == members_.values.size()) return false;
    if (next_batch_ == 0) writer.write_text(next_member_ == 0 ? "[" : ",[");
    if (next_batch_ < held_.size()) {
      if (next_batch_ == 0) rows_ = std::make_shared<RowSequence>(column_layout(members_.values[next_member_]));
      writer.write_rows(rows_, held_[next_batch_++]);
    }
    if (next_batch_ == held_.size()) {
      writer.write_text("]");
      next_batch_ = 0;
      ++next_member_;
    }
    return true;
  }

  void end(TextWriter& writer) {
    while (write_held_part(writer)) {
    }
    writer.write_text(format_ == CubeFormat::kDefault ? "]" : "]}");
    rows_.reset();
    held_.clear();
  }

 private:
  void add_to(RowLayout& layout, const MemberValues& values) const {
    if (!values.column) return layout.add_text(values.constant);
    layout.add_value(schema_, *values.column, {.dialect = Dialect::kCube, .time_member = values.is_time});
  }

  RowLayout row_layout() const {
    const bool keyed = format_ == CubeFormat::kDefault;
    RowLayout layout(",");
    layout.add_text(keyed ? "{" : "[");
    for (size_t i = 0; i < members_.values.size(); ++i) {
      if (i != 0) layout.add_text(",");
      if (keyed) layout.add_text(json_string(members_.names[i]) + ':');
      add_to(layout, members_.values[i]);
    }
    layout.add_text(keyed ? "}" : "]");
    return layout;
  }

  RowLayout column_layout(const MemberValues& values) const {
    RowLayout layout(",");
    add_to(layout, values);
    return layout;
  }

  Field schema_;
  CubeFormat format_;
  std::optional<std::string> type_error_;
  std::exception_ptr member_error_;
  Members members_;
  std::shared_ptr<RowSequence> rows_;
  std::vector<BatchPtr> held_;  // No column can end before the last batch has come. They stay compressed meanwhile.
  size_t next_member_ = 0;
  size_t next_batch_ = 0;
};

std::vector<Json> parse_requests(const CubeOptions& options, size_t results) {
  if (options.requests.empty()) return std::vector<Json>(results);
  if (options.requests.size() != results) {
    fail(ErrorCode::kInvalidArgument, "there are {} requests for {} results", options.requests.size(), results);
  }
  std::vector<Json> requests;
  requests.reserve(results);
  for (const std::string& request : options.requests) requests.push_back(as_request(Json::parse(request, "request")));
  return requests;
}

enum class Envelope : uint8_t { kSingle, kMulti };

class ResponseOutput final : public CubeOutput {
 public:
  ResponseOutput(std::span<const Field> schemas, Envelope form, const CubeOptions& options, Sink& sink,
                 Scheduler& scheduler)
      : writer_(sink, scheduler) {
    const std::vector<Json> requests = parse_requests(options, schemas.size());
    around_ = form == Envelope::kMulti ? multi_envelope(options.envelope, requests) : single_envelope(options.envelope);
    for (size_t i = 0; i < schemas.size(); ++i) results_.emplace_back(schemas[i], requests[i], options.format);
    begin_result();
  }

  void write(Batch batch) override { results_[current_].write(std::make_shared<Batch>(std::move(batch)), writer_); }
  void flush() override { writer_.flush(); }
  uint64_t buffered_bytes() const override { return writer_.buffered_bytes(); }

  bool write_held_part() override { return results_[current_].write_held_part(writer_); }

  void next_result() override {
    results_[current_++].end(writer_);
    begin_result();
  }

  void finish() override {
    results_[current_].end(writer_);
    writer_.finish(around_.back());
  }

 private:
  void begin_result() {
    writer_.write_text(around_[current_]);
    results_[current_].begin(writer_);
  }

  std::vector<std::string> around_;
  std::vector<Result> results_;
  size_t current_ = 0;
  TextWriter writer_;
};

}  // namespace
}  // namespace text

std::unique_ptr<CubeOutput> cube_output(const Field& schema, const CubeOptions& options, Sink& sink,
                                        Scheduler& scheduler) {
  return std::make_unique<text::ResponseOutput>(std::span(&schema, 1), text::Envelope::kSingle, options, sink,
                                                scheduler);
}

std::unique_ptr<CubeOutput> cube_multi_output(std::span<const Field> schemas, const CubeOptions& options, Sink& sink,
                                              Scheduler& scheduler) {
  return std::make_unique<text::ResponseOutput>(schemas, text::Envelope::kMulti, options, sink, scheduler);
}

}  // namespace tailrace
