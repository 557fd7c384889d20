// Opening the files of a table on demand, in whichever formats they have.
#pragma once

#include <atomic>
#include <vector>

#include "api/open_file.h"
#include "api/table_origin.h"
#include "base/lru_cache.h"
#include "dataset/fragment.h"
#include "dataset/stored_files.h"
#include "import/import.h"

namespace tailrace {

/// Keeps the files that were last opened, which mostly means their footers, within a bound in bytes. No file is opened
/// under a lock.
class TableFiles final : public FileOpener {
 public:
  TableFiles(const TableOrigin& origin, InputOptions options, const MemoryBudget& budget);

  Lease fetch_footer(size_t file, Fetcher& fetcher) const override;
  InputPtr open(size_t file, Scheduler& scheduler) const override;

  /// As open(), while all the files are gone through. It evicts none, since a scan will want the first ones first.
  /// A file of text is only surveyed, which gives null.
  InputPtr open_in_turn(size_t file, Scheduler& scheduler) const;

  /// Settles the columns of the text that open_in_turn() has surveyed, after which those files can be opened.
  void settle_text(Run& run, std::span<const Field> other_schemas) const { text_.settle(run, other_schemas); }

  /// Of a file of text, once that is settled.
  const Field& text_schema(size_t file) const { return text_.schema(file); }
  uint64_t text_rows(size_t file) const { return text_.rows(file); }

  /// Until the file has been opened, this is what the option `format` or its name promises, and may be null.
  const Format* format(size_t file) const;

  const StoredFiles& stored() const { return stored_; }

 private:
  struct WeighedInput {
    InputPtr input;
    uint64_t bytes;
  };

  WeighedInput open_anew(size_t file, Scheduler& scheduler) const;
  InputPtr open_as(const Format& format, const FileBytes& bytes, size_t file, Scheduler& scheduler) const;
  void check_no_sidecar(size_t file, const Input& input) const;
  std::vector<Extent> first_reads(size_t file) const;

  StoredFiles stored_;
  InputOptions options_;
  mutable TextFiles text_;
  mutable std::vector<std::atomic<const Format*>> formats_;
  mutable LruCache<Input> inputs_;
  /// Remote text that its survey fetched whole, before there was an input to keep it in.
  mutable LruCache<FileBytes> surveyed_text_;
  bool has_columnar_files_ = false;
};

/// Throws for a text file that shares no column with the columnar files beside it. Tools leave their settings beside a
/// table as JSON or CSV, and those must not become rows of it.
[[noreturn]] void fail_sidecar(const std::string& path);

}  // namespace tailrace
