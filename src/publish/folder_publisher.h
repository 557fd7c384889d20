// A write to a folder, in its stages: partition, roll, encode and commit.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "publish/own_input.h"
#include "publish/rolling_files.h"

namespace tailrace {

/// What a commit must know of how files are read. Only the table of formats can tell.
class TableReader {
 public:
  virtual ~TableReader() = default;

  /// Whether reading its folder would take the file, rather than pass over it.
  virtual bool is_data(const FileSystem& file_system, const FileInfo& file) const = 0;

  /// Whether the file is a table that is known to have no rows.
  virtual bool is_empty(const std::shared_ptr<FileSystem>& file_system, const FileInfo& file) const = 0;

  /// Throws unless the files of `folder` that stay, and those that are added, can be read as one table.
  virtual void check_readable(const std::shared_ptr<FileSystem>& file_system, const std::string& folder,
                              std::span<const FileInfo> staying, std::span<const FileInfo> added,
                              const Context& context) const = 0;

  /// Throws if one of the files, which rows of `schema` would replace, may be no part of the table.
  virtual void check_removable(const std::shared_ptr<FileSystem>& file_system, std::span<const FileInfo> files,
                               const Field& schema, const Context& context) const = 0;
};

struct FolderWrite {
  std::shared_ptr<FileSystem> file_system;
  /// With no slash at its end.
  std::string folder;
  WriteMode mode = WriteMode::kAddPartitions;
  std::vector<std::string> partition_by;
  FileKind files;
  std::shared_ptr<const TableReader> reader;
};

/// Its finish() is finish_drafts() and then commit(). A job calls them apart, in different processes.
class FolderPublisher final : public Publisher {
 public:
  /// Refuses a schema, a key or an option before it touches the storage.
  FolderPublisher(FolderWrite write, const Field& schema, Scheduler& scheduler);

  void read_from(const InputFiles& input) override;
  void write(Batch batch) override { output_->write(std::move(batch)); }
  void flush() override { output_->flush(); }
  void finish() override { commit(finish_drafts()); }
  uint64_t buffered_bytes() const override { return output_->buffered_bytes(); }
  uint64_t bytes_written() const override { return bytes_written_; }

  std::vector<Draft> finish_drafts();

  /// Files whose names hold `job_token` are not taken for old ones. `before_changes` is called once nothing can be
  /// refused any more.
  void commit(std::vector<Draft> drafts, std::string_view job_token = {},
              const std::function<void()>& before_changes = {});

  const FolderWrite& request() const { return write_; }
  const Context& context() const { return scheduler_.run().context(); }
  Staging& staging() const { return *staging_; }

  /// As the folder is now.
  StoredTable stored_table(std::string_view job_token = {}) const;

 private:
  bool is_placeholder(const FileInfo& file) const;
  void check_partition(const std::string& partition) const;
  void check_plan(const StoredTable& table, const StoredTable::Plan& plan) const;

  const FolderWrite write_;
  Scheduler& scheduler_;
  const PartitionBy keys_;
  const Field file_schema_;
  const std::unique_ptr<Staging> staging_;
  const DraftMaker maker_;
  std::optional<StoredTable> at_start_;  // For the modes that may refuse, so that they do so early.
  std::vector<InputOverlap> overlaps_;
  uint64_t bytes_written_ = 0;
  std::unique_ptr<DraftingOutput> output_;
};

}  // namespace tailrace
