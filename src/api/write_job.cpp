#include "api/write_job.h"

#include "api/access.h"
#include "api/write_plan.h"
#include "publish/job.h"

namespace tailrace {
namespace {

FolderWrite folder_of_job(const WriteJob& job) {
  Destination folder = job.destination;
  if (!folder.path.empty()) folder.path += '/';
  return WritePlan(std::move(folder), job.format, job.options).folder();
}

}  // namespace

void WriteJob::begin(const Scan& table, const Context& context) {
  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  FolderPublisher publisher(folder_of_job(*this), Access::state(table).written_schema, scheduler);
  id = Job::begin(publisher);
}

std::vector<StagedFile> WriteJob::stage(const Scan& rows, uint32_t task, const Context& context) const {
  FolderWrite write = folder_of_job(*this);
  write.mode = WriteMode::kAppend;  // The real mode is for the driver to apply, so no task lists the folder.
  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  const Field& schema = Access::state(rows).written_schema;
  FolderPublisher publisher(write, schema, scheduler);
  write_rows(rows, schema, publisher, scheduler);

  std::vector<StagedFile> files;
  for (const Draft& draft : Job::find(write, id)->hand_over(publisher, task)) {
    files.push_back({draft.partition, draft.name, draft.rows, draft.bytes, draft.is_in_place});
  }
  return files;
}

Summary WriteJob::commit(const Scan& table, std::span<const StagedFile> files, const Context& context) const {
  std::vector<Draft> drafts;
  uint64_t rows = 0;
  for (const StagedFile& file : files) {
    drafts.push_back({file.partition, file.name, file.rows, file.bytes, file.is_in_place});
    rows += file.rows;
  }
  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  FolderPublisher publisher(folder_of_job(*this), Access::state(table).written_schema, scheduler);
  Job::find(publisher.request(), id)->commit(publisher, std::move(drafts));
  return {.rows = rows, .bytes = publisher.bytes_written()};
}

void WriteJob::abort() const { Job::find(folder_of_job(*this), id)->abort(); }

}  // namespace tailrace
