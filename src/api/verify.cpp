#include <deque>

#include "api/access.h"
#include "api/audited_file.h"
#include "api/column_audit.h"
#include "api/report.h"
#include "api/table_files.h"
#include "base/damage.h"
#include "dataset/dataset.h"
#include "scan/fragment_scan.h"

namespace tailrace {
namespace {

/// Is told how many rows are done, as an average over the columns.
using OnRows = std::function<void(uint64_t rows)>;

/// Adds the paths of the columns and struct fields below `path`, which is that of `parent`.
void list_columns(const Type& parent, ColumnPath& path, std::vector<ColumnPath>& paths) {
  for (uint32_t i = 0; i < parent.fields.size(); ++i) {
    const Type& type = *parent.fields[i].type;
    path.push_back(i);
    if (type.nullable || !has_own_columns(type)) paths.push_back(path);
    if (has_own_columns(type)) list_columns(type, path, paths);
    path.pop_back();
  }
}

/// Audits every column of one file.
class FileAudit {
 public:
  FileAudit(InputPtr input, Scheduler& scheduler, OnRows on_rows)
      : input_(std::move(input)), on_rows_(std::move(on_rows)), scheduler_(scheduler), queue_(scheduler) {
    ColumnPath root;
    list_columns(*input_->schema().type, root, paths_);
  }

  /// All columns in one pass, as a stream demands.
  void audit_together() {
    std::vector<ColumnPath> readable;
    std::vector<ColumnAudit*> audits;
    for (const ColumnPath& path : paths_) {
      if (!is_readable(path)) continue;
      readable.push_back(path);
      audits.push_back(&audits_.emplace_back(field_at(input_->schema(), path), input_->statistics(path)));
    }
    try {
      pass(std::move(readable), audits);
    } catch (const Error& error) {
      if (!is_damage(error)) throw;
      problems_.push_back(format("from row {} on: {}", rows_, error.what()));
      for (ColumnAudit* audit : audits) audit->abandon();
    }
  }

  /// Each column by itself, so that a layout which is damaged ends only that column's pass.
  void audit_apart(const std::function<std::vector<Zone>(const ColumnPath&)>& zones_of) {
    for (const ColumnPath& path : paths_) {
      if (!is_readable(path)) continue;
      const Field field = field_at(input_->schema(), path);
      Statistics whole;
      std::vector<Zone> zones;
      attempt(field, [&] { whole = input_->statistics(path); });
      attempt(field, [&] { zones = zones_of(path); });
      ColumnAudit& audit = audits_.emplace_back(field, std::move(whole), std::move(zones));
      if (!attempt(field, [&] { pass({path}, {&audit}); })) audit.abandon();
    }
  }

  Verification finish() {
    queue_.commit_all();
    for (ColumnAudit& audit : audits_) std::ranges::move(audit.finish(), std::back_inserter(problems_));
    return {.rows = input_->num_rows().value_or(rows_), .problems = std::move(problems_)};
  }

 private:
  bool is_readable(const ColumnPath& path) {
    const Field field = field_at(input_->schema(), path);
    if (field.type->kind != Kind::kUnsupported) return true;
    problems_.push_back(format("column \"{}\": the type {} is not supported", field.name, field.type->description));
    return false;
  }

  /// Returns false if `step` met damage, which is then a problem of the column.
  template <class Step>
  bool attempt(const Field& column, const Step& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (!is_damage(error)) throw;
      const std::string_view message = error.what();
      const std::string place = format("column \"{}\": ", column.name);
      problems_.push_back((message.starts_with(place) ? "" : place) + error.what());
      return false;
    }
  }

  void pass(std::vector<ColumnPath> paths, const std::vector<ColumnAudit*>& audits) {
    SplitWalker walker(*input_, std::move(paths));
    rows_ = 0;
    while (const std::optional<InputSplit> split = walker.next()) {
      scheduler_.check_cancelled();
      rows_ = split->rows.end;
      for (size_t i = 0; i < audits.size(); ++i) {
        submit(*audits[i], split->columns[i], split->rows, split->stored_bytes / audits.size());
      }
    }
  }

  void submit(ColumnAudit& audit, const ArrayPtr& array, RowRange rows, uint64_t bytes) {
    queue_.submit(bytes, [this, &audit, array, rows]() -> TaskQueue::Commit {
      return [this, &audit, rows, findings = audit.examine(*array, rows)] {
        audit.add(findings);
        cells_done_ += rows.size();
        on_rows_(cells_done_ / paths_.size());
      };
    });
  }

  InputPtr input_;
  OnRows on_rows_;
  Scheduler& scheduler_;
  std::vector<ColumnPath> paths_;
  std::deque<ColumnAudit> audits_;
  std::vector<std::string> problems_;
  uint64_t rows_ = 0;
  uint64_t cells_done_ = 0;
  TaskQueue queue_;
};

Verification verify_by_column(const AuditedFile& file, Scheduler& scheduler, const OnRows& on_rows) {
  FileAudit audit(file.input, scheduler, on_rows);
  audit.audit_apart(file.zones_of);
  Verification result = audit.finish();
  const std::optional<std::vector<std::string>>& mismatches = file.checksum_mismatches;
  result.checksums = mismatches.has_value();
  if (mismatches) result.problems.insert(result.problems.begin(), mismatches->begin(), mismatches->end());
  return result;
}

Verification verify_one(const File::State& file, Scheduler& scheduler, const OnRows& on_rows) {
  if (file.bytes && file.format->open_for_audit != nullptr) {
    return verify_by_column(file.format->open_for_audit(*file.bytes, scheduler), scheduler, on_rows);
  }
  FileAudit audit(file.input, scheduler, on_rows);
  audit.audit_together();
  return audit.finish();
}

File::State as_stored(const TableFiles& files, size_t file, Scheduler& scheduler) {
  InputPtr input = files.open(file, scheduler);
  return {.input = std::move(input), .format = files.format(file), .bytes = files.stored().bytes(file)};
}

}  // namespace

Verification verify(const File& file, const Context& context) {
  const File::State& table = Access::state(file);
  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  Verification all{.checksums = true};
  const std::optional<uint64_t> total_rows = file.num_rows();
  const auto on_rows = [&](uint64_t rows) { scheduler.run().report({.done = all.rows + rows, .total = total_rows}); };

  if (!table.many) all = verify_one(table, scheduler, on_rows);
  for (size_t i = 0; table.many && i < table.many->dataset->fragment_count(); ++i) {
    const Fragment& fragment = table.many->dataset->fragment(i);
    Verification part;
    try {
      part = verify_one(as_stored(*table.many->files, fragment.file, scheduler), scheduler, on_rows);
    } catch (const Error& error) {
      // With `schema`, this is the first time that the file is opened. The error names it.
      if (!is_damage(error)) throw;
      all.problems.emplace_back(error.what());
    }
    all.rows += part.rows;
    all.checksums = all.checksums && part.checksums;
    for (const std::string& problem : part.problems) all.problems.push_back(format("{}: {}", fragment.path, problem));
  }
  all.columns = table.table->schema().type->fields.size();
  return all;
}

}  // namespace tailrace
