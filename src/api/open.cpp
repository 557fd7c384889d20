#include "api/open.h"

#include <climits>

#include "api/access.h"
#include "api/input_options.h"
#include "api/open_file.h"
#include "api/pipes.h"
#include "api/table_opener.h"
#include "api/table_origin.h"
#include "arrow/c_schema.h"
#include "arrow/ipc_input.h"
#include "base/error.h"
#include "dataset/dataset.h"
#include "dataset/schema_text.h"
#include "storage/local.h"
#include "storage/pipes.h"

namespace tailrace {
namespace {

/// One call that opens a table, with its options checked and a run of its own.
class Opening {
 public:
  /// With `problems`, it opens as open_undamaged() does.
  Opening(const Options& options, const Context& context, std::vector<std::string>* problems = nullptr)
      : options_(options),
        problems_(problems),
        run_(std::make_shared<Run>(context)),
        scheduler_(run_, UINT_MAX),
        scope_(run_->resources()) {}

  File::State locations(Locations where) {
    if (where.locations.size() == 1 && !where.is_list) {
      const std::string& path = where.locations.front();
      if (ReadSome read = open_if_pipe(*where.file_system, path, run_->context().stop))
        return pipe(std::move(read), path);
    }
    FoundFiles files = find_files(*where.file_system, where.locations, run_->context().stop);
    for (const std::string& table : files.unfinished_tables) {
      run_->warn(
          format("a write to {} is under way or was killed, so its old and new rows may be mixed; the next write "
                 "to it puts back the rows from before a killed one",
                 table));
    }
    return found({std::move(where), std::move(files.files)}, std::move(files.only_file));
  }

  /// `source` is that of the only file, if it has been opened.
  File::State found(TableOrigin origin, std::shared_ptr<const Source> source) {
    if (origin.files.empty()) fail(ErrorCode::kInvalidArgument, "the list of files to read is empty");
    FoundFile& first = origin.files.front();
    const bool is_alone = !origin.is_list && origin.locations.size() == 1 && first.is_named;
    if (is_alone || !origin.has_partitions) {
      for (FoundFile& file : origin.files) file.partitions_from = file.info.path.size();
    }
    if (!is_alone && problems_ != nullptr) {
      return open_undamaged_table(std::move(origin), options_, run_, scheduler_, *problems_);
    }
    if (!is_alone || options_.table.schema) return open_table(std::move(origin), options_, run_, scheduler_);

    if (!source) source = origin.file_system->open(first.info);
    File::State file = bytes(file_bytes({first.info, std::move(source)}, options_.memory_map()));
    file.origin = std::make_shared<const TableOrigin>(std::move(origin));
    return file;
  }

  File::State bytes(const FileBytes& bytes) {
    File::State file = one(open_file(bytes, options_, scheduler_), bytes.name());
    file.bytes = bytes;
    return file;
  }

  File::State pipe(ReadSome read, const std::string& name) {
    const PeekedPipe pipe = peek(std::move(read));
    const Format& stream = format_of(FormatId::kArrows);
    const bool may_stream = options_.format == nullptr || options_.format->open == stream.open;
    if (may_stream && detect_ipc(bytes_of(pipe.head)) == IpcFormat::kStream) {
      return one({open_ipc_pipe(pipe.whole, name), &stream}, name);
    }
    return bytes(copy_to_temporary_file(pipe.whole, name, run_->context().stop));
  }

 private:
  /// A table of one file, which all the options must suit.
  File::State one(const OpenedInput& opened, const std::string& name) {
    options_.values.check_for(*opened.format);
    return {.table = table_of_one(opened.input, name, options_.table, scheduler_),
            .input = opened.input,
            .format = opened.format,
            .name = name,
            .cache = options_.cache};
  }

  InputOptions options_;
  std::vector<std::string>* problems_;
  std::shared_ptr<Run> run_;
  Scheduler scheduler_;
  ResourceScope scope_;
};

}  // namespace

File open_locations(Locations where, const Options& options, const Context& context) {
  return Access::make(Opening(options, context).locations(std::move(where)));
}

File open_undamaged(Locations where, const Options& options, const Context& context,
                    std::vector<std::string>& problems) {
  return Access::make(Opening(options, context, &problems).locations(std::move(where)));
}

File open_paths(std::span<const std::string> paths, const Options& options, const Context& context) {
  return open_locations({local_file_system(), {paths.begin(), paths.end()}}, options, context);
}

File open_found(TableOrigin origin, const Options& options, const Context& context) {
  return Access::make(Opening(options, context).found(std::move(origin), nullptr));
}

std::vector<PinnedFile> pinned_files(const File& table) {
  std::vector<PinnedFile> files;
  if (const std::shared_ptr<const TableOrigin>& origin = Access::state(table).origin) {
    for (const FoundFile& file : origin->files) files.push_back({file.info, file.partitions_from, file.is_named});
  }
  return files;
}

File open_pinned(Locations where, const std::vector<PinnedFile>& files, const Options& options,
                 const Context& context) {
  TableOrigin origin{std::move(where), {}};
  for (const PinnedFile& file : files) origin.files.push_back({file.info, file.partitions_from, file.is_named});
  return open_found(std::move(origin), options, context);
}

File open_source(std::shared_ptr<const Source> source, const std::string& name, const Options& options,
                 const Context& context) {
  return open_bytes(FileBytes(std::move(source), name), options, context);
}

File open_bytes(const FileBytes& bytes, const Options& options, const Context& context) {
  return Access::make(Opening(options, context).bytes(bytes));
}

File open_pipe(ReadSome read, const std::string& name, const Options& options, const Context& context) {
  return Access::make(Opening(options, context).pipe(std::move(read), name));
}

File open_standard_input(const Options& options, const Context& context) {
  return open_pipe(read_standard_input(context.stop), "standard input", options, context);
}

std::string schema_option(const ArrowSchema& schema) { return encode_schema(import_schema(schema)); }

Metadata schema_metadata(const ArrowSchema& schema) { return import_schema(schema).metadata; }

std::string schema_option(const File& table) { return encode_schema(Access::state(table).table->schema()); }

}  // namespace tailrace
