// The one table of formats. A row says all that a format can do, and NAME_format.cpp fills it in.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tailrace {

class FileBytes;
class FileHead;
class Input;
class OptionValues;
class Output;
class Scheduler;
class Sink;
struct AuditedFile;
struct Field;
struct InputOptions;
struct Inspection;

enum class FormatId : uint8_t {
  kVortex,
  kParquet,
  kArrow,
  kArrows,
  kJson,
  kNdjson,
  kCsv,
  kCubeDefault,
  kCubeCompact,
  kCubeColumnar,
};

/// How well a file's first bytes suit a format.
enum class Likeness : uint8_t {
  kNone,
  kPossible,  ///< It counts only if the file's name promises no other format.
  kCertain,
};

/// The sink and the scheduler must outlive the output.
using MakeOutput = std::function<std::unique_ptr<Output>(const Field& schema, Sink& sink, Scheduler& scheduler)>;

struct Format {
  FormatId id;
  std::string_view name;
  /// Without their dots, the usual one first. The rest are empty.
  std::string_view extensions[3];
  /// Whether it may go to a terminal.
  bool is_text = false;
  /// Whether it is a kind of file, which can also be read and partitioned, rather than a response.
  bool is_file = true;

  /// Every kind of file has these two. `open` may run tasks on the scheduler, and warn and report through its run.
  Likeness (*detect)(const FileHead& head) = nullptr;
  std::shared_ptr<const Input> (*open)(const FileBytes& bytes, const InputOptions& options,
                                       Scheduler& scheduler) = nullptr;

  /// If not 0, `open` begins by reading this many of the file's last bytes, which can therefore be fetched ahead. It
  /// then throws kCorrupt for a file in any other format.
  uint64_t tail_bytes = 0;

  /// Reads the options now, and throws kInvalidArgument for a wrong one.
  MakeOutput (*make_output)(const OptionValues& options) = nullptr;

  /// If present, adds how the file is stored to an inspection that already lists its columns. It decodes no values.
  void (*inspect)(const FileBytes& bytes, Inspection& inspection) = nullptr;

  /// If present, tests the file's checksums, and opens it so that each column can be verified by itself.
  AuditedFile (*open_for_audit)(const FileBytes& bytes, Scheduler& scheduler) = nullptr;
};

std::span<const Format> all_formats();

/// All their names, for messages.
std::string list_of_formats();

const Format& format_of(FormatId id);

/// Throws kInvalidArgument, naming the nearest.
const Format& format_named(std::string_view name);

/// The format that the extension of `path` stands for, in any letter case, or null.
const Format* format_by_extension(std::string_view path);

/// The format called `name` or, if that is empty, the one for the extension of `path`, before any such as `.gz`.
/// Throws kInvalidArgument.
const Format& output_format(std::string_view name, std::string_view path);

}  // namespace tailrace
