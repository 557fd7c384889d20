// What File and Scan hold, for the rest of src/api and for the command and the Python module.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "api/formats.h"
#include "api/table_origin.h"
#include "base/file_bytes.h"
#include "scan/scan_plan.h"
#include "tailrace/file.h"

namespace tailrace {

class Dataset;
class TableFiles;

/// What a table has if its files are opened on demand.
struct ManyFiles {
  std::shared_ptr<const Dataset> dataset;
  /// Its fragments' files, as they are stored.
  std::shared_ptr<const TableFiles> files;
};

struct File::State {
  TablePtr table;
  /// Of a single file or stream: its columns as they are stored.
  InputPtr input;
  /// Of a single file or pipe.
  const Format* format = nullptr;
  /// Stands for the table in messages.
  std::string name;
  /// Of a single file that can be read at any offset.
  std::optional<FileBytes> bytes;
  /// Null unless it was opened by path.
  std::shared_ptr<const TableOrigin> origin;
  std::optional<ManyFiles> many;
  /// Null if nothing is to be kept.
  std::shared_ptr<LookupCache> cache;
};

struct Scan::State {
  ScanPlan plan;
  /// The plan's schema, in the forms that Arrow consumers get.
  Field schema;
  /// The same for outputs, where strings keep their declared layout unless the scan asked for another.
  Field written_schema;
  Context context;
  /// Shared by every run, so that metrics add up.
  std::shared_ptr<Counters> counters;
  /// That of its table.
  std::shared_ptr<const TableOrigin> origin;
  /// Shared by the readers of single splits.
  std::shared_ptr<Run> split_run;
};

struct Access {
  static const File::State& state(const File& file) { return *file.state_; }
  static const Scan::State& state(const Scan& scan) { return *scan.state_; }

  /// A state without a table gets the one whose only fragment is its input.
  static File make(File::State state) {
    if (!state.table) state.table = single_fragment(state.input);
    return File(std::make_shared<const File::State>(std::move(state)));
  }

  static Scan make(Scan::State state) {
    state.split_run = std::make_shared<Run>(state.context, state.counters);
    return Scan(std::make_shared<const Scan::State>(std::move(state)));
  }
};

}  // namespace tailrace
