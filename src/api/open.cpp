#include "api/open.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>

#include "api/access.h"
#include "api/detect.h"
#include "api/options.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "dataset/dataset.h"
#include "dataset/type_name.h"
#include "import/import.h"
#include "vortex/file.h"

namespace tailrace {
namespace {

std::optional<char> character_option(const OptionValues& options, std::string_view name) {
  const std::optional<std::string> value = options.text(name);
  if (!value) return std::nullopt;
  if (*value == "tab" || *value == "\\t") return '\t';
  if (value->size() != 1) fail(ErrorCode::kInvalidArgument, "{} must be one ASCII character, not \"{}\"", name, *value);
  return value->front();
}

CsvOptions csv_options(const OptionValues& options, const ColumnTypes& types) {
  CsvOptions csv{.types = types,
                 .delimiter = character_option(options, "delimiter"),
                 .header = options.boolean("header"),
                 .skip_rows = options.integer("skip_rows", 0, INT64_MAX),
                 .decimal = character_option(options, "decimal"),
                 .date_format = options.text("date_format").value_or(""),
                 .encoding = options.text("encoding").value_or("")};
  if (csv.decimal && csv.decimal != '.' && csv.decimal != ',') {
    fail(ErrorCode::kInvalidArgument, "decimal must be a point or a comma, not \"{}\"", *options.text("decimal"));
  }
  if (options.text("null_values")) csv.null_values = options.list("null_values");
  return csv;
}

DatasetOptions dataset_options(const OptionValues& options) {
  if (const std::optional<std::string> type = options.text("types")) {
    fail(ErrorCode::kInvalidArgument, "types must say which column has the type {}", *type);
  }
  DatasetOptions dataset{.filename_column = options.text("filename_column").value_or("")};
  for (const auto& entry : options.per_column("types")) {
    const auto place = [&] { return format("types, for the column \"{}\"", entry.first); };
    dataset.types.emplace_back(entry.first, at_place(place, [&] { return parse_type_name(entry.second); }));
  }
  return dataset;
}

std::stop_token stop_of(const std::optional<Importers>& importers) {
  return importers ? importers->stop : std::stop_token();
}

/// Opens files under one set of options, which it checks once. Immutable and thread-safe.
class Opener {
 public:
  Opener(const Options& options, std::optional<Importers> importers)
      : options_(options, Direction::kInput), dataset_(dataset_options(options_)), importers_(std::move(importers)) {
    const std::optional<std::string> name = options_.text("format");
    if (!name) return;
    format_ = &format_named(*name);
    if (!format_->is_file) fail(ErrorCode::kInvalidArgument, "the format {} can be written, but not read", *name);
    options_.check_for(*format_);
  }

  bool memory_map() const { return options_.boolean("memory_map").value_or(false); }
  const DatasetOptions& dataset() const { return dataset_; }

  /// One of many files, which may differ in format, so that it passes over the options of other formats.
  File::State open_part(const FileBytes& bytes) const {
    check_not_stopped(stop_of(importers_));
    if (format_ != nullptr) return open_as(*format_, bytes);
    if (std::optional<File::State> vortex = try_remote_vortex(bytes)) return *std::move(vortex);
    return open_as(detect_format(bytes), bytes);
  }

  File open(const FileBytes& bytes) const { return finish(open_part(bytes)); }

  File open(ReadSome read, const std::string& name) const {
    const std::string head = read_head(read);
    const ReadSome whole = replay(head, std::move(read));
    const bool may_stream = format_ == nullptr || format_->id == FormatId::kArrows || format_->id == FormatId::kArrow;
    if (!may_stream || detect_ipc(bytes_of(head)) != IpcFormat::kStream) {
      return open(spool(whole, name, stop_of(importers_)));
    }
    return finish({.input = open_ipc_pipe(whole, name), .format = &format_of(FormatId::kArrows), .name = name});
  }

 private:
  File::State open_as(const Format& format, const FileBytes& bytes) const {
    return {.input = open_input(format, bytes), .format = &format, .name = bytes.name(), .bytes = bytes};
  }

  InputPtr open_input(const Format& format, const FileBytes& bytes) const {
    if (format.id == FormatId::kVortex) {
      return vortex::File::open(bytes, {.verify_checksums = options_.boolean("verify_checksums").value_or(false)});
    }
    if (format.id == FormatId::kArrow || format.id == FormatId::kArrows) return open_ipc(bytes);
    if (!importers_) {
      fail(ErrorCode::kUnsupported, "{} is {}, and the library reads only Vortex and Arrow IPC", bytes.name(),
           format.name);
    }
    if (format.id == FormatId::kCsv) {
      return importers_->import_csv(bytes, csv_options(options_, dataset_.types), importers_->stop);
    }
    if (format.id != FormatId::kParquet) return importers_->import_json(bytes, dataset_.types, importers_->stop);
    if (!importers_->open_parquet) {
      fail(ErrorCode::kUnsupported, "{} is Parquet, which this build cannot read: it has no Arrow C++", bytes.name());
    }
    return importers_->import_parquet(bytes, importers_->open_parquet);
  }

  /// Vortex opens by its tail, so looking at the head first would cost a remote file one more request.
  std::optional<File::State> try_remote_vortex(const FileBytes& bytes) const {
    const Format& vortex = format_of(FormatId::kVortex);
    const Format* promised = promised_format(bytes.name());
    if (!bytes.is_remote() || (promised != nullptr && promised != &vortex)) return std::nullopt;
    try {
      return open_as(vortex, bytes);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorrupt || &detect_format(bytes) == &vortex) throw;
      return std::nullopt;
    }
  }

  File finish(File::State file) const {
    options_.check_for(*file.format);
    if (!dataset_.types.empty() || !dataset_.filename_column.empty()) {
      file.input = adapt_input(file.input, file.name, dataset_);
    }
    return Access::make(std::move(file));
  }

  static std::string read_head(const ReadSome& read) {
    std::string head(kHeadBytes, '\0');
    size_t size = 0;
    while (size < head.size()) {
      const size_t count = read(std::as_writable_bytes(std::span(head).subspan(size)));
      if (count == 0) break;
      size += count;
    }
    head.resize(size);
    return head;
  }

  /// Gives `head` again, and then the rest. A terminal that has once reported its end is not asked twice.
  static ReadSome replay(const std::string& head, ReadSome rest) {
    const bool ended = head.size() < kHeadBytes;
    return [unread = std::make_shared<std::string>(head), rest = std::move(rest), ended](std::span<std::byte> out) {
      if (unread->empty()) return ended ? size_t{0} : rest(out);
      const size_t count = unread->copy(reinterpret_cast<char*>(out.data()), out.size());
      unread->erase(0, count);
      return count;
    };
  }

  OptionValues options_;
  DatasetOptions dataset_;
  std::optional<Importers> importers_;
  const Format* format_ = nullptr;
};

File open_many(std::vector<ListedFile> files, OpenBytes open, std::string name, Opener opener) {
  if (files.empty()) fail(ErrorCode::kInvalidArgument, "{} gives no file to read", name);
  File::State table{.name = std::move(name)};
  for (const ListedFile& file : files) table.parts.push_back(file.path);
  const DatasetOptions options = opener.dataset();
  table.open_part = [opener = std::move(opener), open = std::move(open)](const std::string& path) {
    return opener.open_part(open(path));
  };
  const OpenFile open_input = [open_part = table.open_part](const std::string& path) { return open_part(path).input; };
  table.input = open_dataset(std::move(files), open_input, options);
  return Access::make(std::move(table));
}

bool is_pipe_or_device(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

size_t read_some(int descriptor, std::span<std::byte> out, const std::string& name, const std::stop_token& stop) {
  constexpr int kPollMilliseconds = 100;
  while (true) {
    pollfd waiting{.fd = descriptor, .events = POLLIN};
    const bool ready = !stop.stop_possible() || poll(&waiting, 1, kPollMilliseconds) > 0;
    check_not_stopped(stop);
    if (!ready) continue;
    if (const ssize_t count = read(descriptor, out.data(), out.size()); count >= 0) return count;
    if (errno != EINTR) fail_system("read", name);
  }
}

}  // namespace

File open_paths(std::span<const std::string> paths, const Options& options, const std::optional<Importers>& importers) {
  if (paths.empty()) fail(ErrorCode::kInvalidArgument, "the list of files to read is empty");
  Opener opener(options, importers);
  const bool memory_map = opener.memory_map();
  const std::string& first = paths.front();
  if (paths.size() > 1 || names_many_files(first)) {
    const OpenBytes open = [memory_map](const std::string& path) { return FileBytes::open(path, memory_map); };
    std::string name = paths.size() == 1 ? first : format("{} and {} more", first, paths.size() - 1);
    return open_many(list_files(paths), open, std::move(name), std::move(opener));
  }
  if (!is_pipe_or_device(first)) return opener.open(FileBytes::open(first, memory_map));

  const auto pipe = std::make_shared<Descriptor>(open(first.c_str(), O_RDONLY | O_CLOEXEC));
  if (!*pipe) fail_system("open", first);
  const ReadSome read = [pipe, first, stop = stop_of(importers)](std::span<std::byte> out) {
    return read_some(pipe->get(), out, first, stop);
  };
  return opener.open(read, first);
}

File open_files(std::vector<ListedFile> files, OpenBytes open, std::string name, const Options& options,
                const std::optional<Importers>& importers) {
  return open_many(std::move(files), std::move(open), std::move(name), Opener(options, importers));
}

File open_bytes(const FileBytes& bytes, const Options& options, const std::optional<Importers>& importers) {
  return Opener(options, importers).open(bytes);
}

File open_pipe(ReadSome read, const std::string& name, const Options& options,
               const std::optional<Importers>& importers) {
  return Opener(options, importers).open(std::move(read), name);
}

File open_standard_input(const Options& options, const std::optional<Importers>& importers) {
  const std::string name = "standard input";
  const ReadSome read = [name, stop = stop_of(importers)](std::span<std::byte> out) {
    return read_some(STDIN_FILENO, out, name, stop);
  };
  return open_pipe(read, name, options, importers);
}

}  // namespace tailrace
