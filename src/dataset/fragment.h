// The files of a table, as the table knows them before it reads their rows.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "dataset/partition_path.h"
#include "run/scheduler.h"
#include "scan/input.h"

namespace tailrace {

/// Opens files in their own formats and schemas. Thread-safe.
class FileOpener {
 public:
  virtual ~FileOpener() = default;

  /// As Table::fetch_footer().
  virtual Lease fetch_footer(size_t file, Fetcher& fetcher) const = 0;

  /// Is cheap for a file that was opened lately.
  virtual InputPtr open(size_t file, Scheduler& scheduler) const = 0;
};

struct Fragment {
  /// What the FileOpener knows it by.
  size_t file = 0;
  std::string path;
  std::vector<PartitionValue> keys;

  /// The file's own, from a SchemaPool. Null if the table's schema is given, so that the file has not been opened.
  std::shared_ptr<const Field> schema;
  std::optional<uint64_t> rows;
};

/// Lets files of one schema share it, so that a table does its work on schemas once for each that is distinct.
class SchemaPool {
 public:
  /// The first schema that had these very columns, and recorded the same partition keys. Other metadata does not count.
  std::shared_ptr<const Field> share(const Field& schema);

 private:
  std::unordered_multimap<size_t, std::shared_ptr<const Field>> by_hash_;
  std::shared_ptr<const Field> latest_;
};

}  // namespace tailrace
