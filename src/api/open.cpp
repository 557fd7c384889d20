#include "api/open.h"

#include "api/access.h"
#include "api/open_file.h"
#include "api/pipes.h"
#include "base/error.h"
#include "dataset/dataset.h"

namespace tailrace {
namespace {

File::State state_of_one(const FileBytes& bytes, const InputOptions& options, Scheduler& scheduler) {
  OpenedInput opened = open_file(bytes, options, scheduler);
  return {.input = std::move(opened.input), .format = opened.format, .name = bytes.name(), .bytes = bytes};
}

/// A table of one file, which all the options must suit.
File finish_one(File::State file, const InputOptions& options) {
  options.values.check_for(*file.format);
  if (!options.table.types.empty() || !options.table.filename_column.empty()) {
    file.table = adapt_input(file.input, file.name, options.table);
  }
  return Access::make(std::move(file));
}

}  // namespace

File open_paths(std::span<const std::string> paths, const Options& options, const Context& context,
                const Importers& importers) {
  if (paths.empty()) fail(ErrorCode::kInvalidArgument, "the list of files to read is empty");
  const bool memory_map = InputOptions(options, importers).values.boolean("memory_map").value_or(false);
  const std::string& first = paths.front();
  if (paths.size() > 1 || names_many_files(first)) {
    const OpenBytes open = [memory_map](const std::string& path) { return FileBytes::open(path, memory_map); };
    std::string name = paths.size() == 1 ? first : format("{} and {} more", first, paths.size() - 1);
    return open_files(list_files(paths), open, std::move(name), options, context, importers);
  }
  if (is_pipe_or_device(first)) return open_pipe(read_pipe_at(first), first, options, context, importers);
  return open_bytes(FileBytes::open(first, memory_map), options, context, importers);
}

File open_files(std::vector<ListedFile> files, OpenBytes open, std::string name, const Options& options,
                const Context& context, const Importers& importers) {
  const InputOptions checked(options, importers);
  if (files.empty()) fail(ErrorCode::kInvalidArgument, "{} gives no file to read", name);
  const Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  File::State table{.name = std::move(name)};
  for (const ListedFile& file : files) table.parts.push_back(file.path);
  table.open_part = [checked, open = std::move(open)](const std::string& path) {
    Scheduler own({.stop = Resources::current()->stop()});
    return state_of_one(open(path), checked, own);
  };
  const OpenFile open_input = [open_part = table.open_part](const std::string& path) { return open_part(path).input; };
  table.table = open_dataset(std::move(files), open_input, checked.table);
  return Access::make(std::move(table));
}

File open_bytes(const FileBytes& bytes, const Options& options, const Context& context, const Importers& importers) {
  const InputOptions checked(options, importers);
  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  return finish_one(state_of_one(bytes, checked, scheduler), checked);
}

File open_pipe(ReadSome read, const std::string& name, const Options& options, const Context& context,
               const Importers& importers) {
  const InputOptions checked(options, importers);
  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  const PeekedPipe pipe = peek(std::move(read));
  const Format& stream = format_of(FormatId::kArrows);
  const bool may_stream = checked.format == nullptr || checked.format->open == stream.open;
  if (may_stream && detect_ipc(bytes_of(pipe.head)) == IpcFormat::kStream) {
    return finish_one({.input = open_ipc_pipe(pipe.whole, name), .format = &stream, .name = name}, checked);
  }
  return finish_one(state_of_one(spool(pipe.whole, name, context.stop), checked, scheduler), checked);
}

File open_standard_input(const Options& options, const Context& context, const Importers& importers) {
  const std::string name = "standard input";
  return open_pipe(read_standard_input(name), name, options, context, importers);
}

}  // namespace tailrace
