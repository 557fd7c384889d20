// Writing a folder in two phases, for tailrace._job.
#include <nanobind/stl/tuple.h>

#include "api/write_job.h"
#include "python/bindings.h"
#include "python/call.h"
#include "python/python_file_system.h"
#include "python/streams.h"

namespace tailrace::python {
namespace {

/// A StagedFile in a form that pickles. Paths cross as bytes, because they need not be UTF-8.
using StagedTuple = std::tuple<nb::bytes, nb::bytes, uint64_t, uint64_t, bool>;

nb::bytes path_bytes(const std::string& path) { return nb::bytes(path.data(), path.size()); }

void make_write_job(WriteJob* job, const nb::object& store, const nb::bytes& path, const std::string& format,
                    const Options& options, const nb::bytes& id) {
  new (job) WriteJob{{.path = to_string(path), .file_system = to_file_system(store)}, format, options, to_string(id)};
}

nb::bytes begin_job(WriteJob& job, const PlannedScan& table) {
  const Call call;
  const Context context = call.watch(table.context);
  call.run([&] { job.begin(table.scan, context); });
  return path_bytes(job.id);
}

std::vector<StagedTuple> stage_task(const WriteJob& job, const PlannedScan& rows, uint32_t task) {
  const Call call;
  const Context context = call.watch(rows.context);
  std::vector<StagedTuple> files;
  for (const StagedFile& file : call.run([&] { return job.stage(rows.scan, task, context); })) {
    files.emplace_back(path_bytes(file.partition), path_bytes(file.name), file.rows, file.bytes, file.is_in_place);
  }
  return files;
}

Range commit_job(const WriteJob& job, const PlannedScan& table, const std::vector<StagedTuple>& staged) {
  std::vector<StagedFile> files;
  files.reserve(staged.size());
  for (const auto& [partition, name, rows, bytes, is_in_place] : staged) {
    files.push_back({to_string(partition), to_string(name), rows, bytes, is_in_place});
  }
  const Call call;
  const Context context = call.watch(table.context);
  const Summary summary = call.run([&] { return job.commit(table.scan, files, context); });
  return {summary.rows, summary.bytes};
}

void abort_job(const WriteJob& job) {
  const Call call;
  call.run([&] { job.abort(); });
}

}  // namespace

void bind_write_jobs(nb::module_& module) {
  nb::class_<WriteJob>(module, "WriteJob")
      .def("__init__", make_write_job, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg())
      .def("begin", begin_job)
      .def("stage", stage_task)
      .def("commit", commit_job)
      .def("abort", abort_job);
}

}  // namespace tailrace::python
