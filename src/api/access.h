// What File and Scan hold, for the rest of src/api and for the command and the Python module.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/formats.h"
#include "base/file_bytes.h"
#include "scan/scan_plan.h"
#include "tailrace/file.h"

namespace tailrace {

struct File::State {
  InputPtr input;
  /// Null for a table of many files, and for an Arrow C stream.
  const Format* format = nullptr;
  /// Stands for the table in messages.
  std::string name;
  /// Present for a single file that can be read at any offset.
  std::optional<FileBytes> bytes;
  /// Of a table of many files: their paths, and how to open one by itself.
  std::vector<std::string> parts;
  std::function<State(const std::string& path)> open_part;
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
};

struct Access {
  static const File::State& state(const File& file) { return *file.state_; }
  static const Scan::State& state(const Scan& scan) { return *scan.state_; }
  static File make(File::State state) { return File(std::make_shared<const File::State>(std::move(state))); }
  static Scan make(Scan::State state) { return Scan(std::make_shared<const Scan::State>(std::move(state))); }
};

}  // namespace tailrace
