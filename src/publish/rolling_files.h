// Encoding one partition's rows as drafts, and starting another whenever one is full.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "publish/publisher.h"
#include "publish/staging.h"

namespace tailrace {

/// What the files of a folder are like.
struct FileKind {
  MakeFileOutput make_output;
  /// With its dot.
  std::string extension;
  bool is_text = false;

  /// A file is full at this many rows, or once it has this many bytes.
  std::optional<uint64_t> most_rows = {};
  std::optional<uint64_t> enough_bytes = {};
};

/// An output whose finish() leaves drafts. The rows of the last come last.
class DraftingOutput : public Output {
 public:
  /// Once finished. There are none if there were no rows.
  virtual std::vector<Draft> take_drafts() = 0;
};

/// What all the partitions of a write share. It must outlive their outputs.
struct DraftMaker {
  /// Of the files.
  Field schema;
  FileKind kind;
  Staging& staging;

  /// Where files end depends only on the values, and on the calls of flush().
  std::unique_ptr<DraftingOutput> rolling_files(std::string partition, Scheduler& scheduler) const;

  /// A file with the schema and no rows.
  Draft empty_file(std::string partition, Scheduler& scheduler) const;
};

}  // namespace tailrace
