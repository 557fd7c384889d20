#include "cli/command.h"

#include <fmt/format.h>

#include <unistd.h>

#include <csignal>
#include <new>
#include <optional>

#include "api/display.h"
#include "api/environment.h"
#include "api/formats.h"
#include "api/open.h"
#include "api/report.h"
#include "api/tail.h"
#include "api/write.h"
#include "cli/arguments.h"
#include "cli/forgotten_output.h"
#include "cli/inspection_text.h"
#include "cli/interrupt.h"
#include "cli/reporter.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/usage.h"

namespace tailrace::cli {
namespace {

constexpr int kSuccess = 0;
constexpr int kBadData = 1;
constexpr int kBadUsage = 2;

/// Unless --limit, --rows or --tail says otherwise, `cat` shows this many rows on a terminal.
constexpr uint64_t kTerminalRows = 40;

bool output_is_terminal() { return isatty(STDOUT_FILENO) != 0; }

/// A reader such as `head` that has had enough is no failure, and there is nothing to clean up.
void end_quietly_on_closed_pipe() {
  std::signal(SIGPIPE, [](int) { _exit(kSuccess); });
}

File open_named(std::span<const std::string> locations, const Options& options, const Context& context,
                const Stores& stores) {
  StoredPaths stored = stores.locate(locations);
  return open_locations({std::move(stored.file_system), std::move(stored.paths)}, options, context);
}

Options input_options(const Arguments& arguments, const Context& context, const Stores& stores) {
  Options options = arguments.input_options;
  for (auto& [name, value] : options) {
    if (name == "schema") value = schema_option(open_named({&value, 1}, {}, context, stores));
  }
  return options;
}

File open_input(const Arguments& arguments, const Context& context, const Stores& stores) {
  const Options options = input_options(arguments, context, stores);
  if (arguments.inputs.front() == kStandardStream) return open_standard_input(options, context);
  return open_named(arguments.inputs, options, context, stores);
}

/// Of many files, those that are too damaged to open are left out, and told in `problems`.
File open_undamaged_input(const Arguments& arguments, const Context& context, const Stores& stores,
                          std::vector<std::string>& problems) {
  if (arguments.inputs.front() == kStandardStream) return open_input(arguments, context, stores);
  StoredPaths stored = stores.locate(arguments.inputs);
  return open_undamaged({std::move(stored.file_system), std::move(stored.paths)},
                        input_options(arguments, context, stores), context, problems);
}

Destination destination_at(const std::string& location, const Stores& stores) {
  const StoredPaths stored = stores.locate({&location, 1});
  return {.path = stored.paths.front(), .file_system = stored.file_system};
}

void check_standard_output(const std::string& format_name, const Options& options) {
  if (format_name.empty()) fail_usage("standard output needs a format, as in --to ndjson");
  if (output_is_terminal() && !is_plain_text(format_name, options)) {
    fail_usage("this output is binary, so it goes to a file or a pipe and not to a terminal");
  }
}

int convert(const Arguments& arguments, const Stores& stores) {
  const Stopwatch stopwatch;
  const bool to_path = arguments.output != kStandardStream;
  if (to_path) {
    check_output_is_no_input(arguments);
  } else {
    check_standard_output(arguments.output_format, arguments.output_options);
    end_quietly_on_closed_pipe();
  }
  const Destination destination =
      to_path ? destination_at(arguments.output, stores) : Destination{.sink = standard_output()};
  check_output(destination, arguments.output_format, arguments.output_options);

  const std::stop_source stop;
  Reporter reporter(!arguments.quiet);
  Context context = reporter.watch(arguments.context);
  context.stop = stop.get_token();
  const File file = open_input(arguments, context, stores);
  const Scan scan = file.scan(arguments.selection, context);

  // Only now is there a draft to remove. Before, a signal may end the process at once.
  std::optional<InterruptGuard> interrupt;
  if (to_path) interrupt.emplace(stop, std::initializer_list<int>{SIGINT, SIGTERM, SIGHUP});
  if (!to_path && output_is_terminal()) reporter.end_progress();
  const Summary summary = write_scan(scan, destination, arguments.output_format, arguments.output_options, context);
  reporter.end_progress();
  if (stop.stop_requested()) print_notice("tailrace: the signal came too late to stop the write, which is complete\n");

  // In a script's pipeline the command is a filter, and as silent as the others.
  if (!arguments.quiet && (to_path || isatty(STDERR_FILENO) != 0)) {
    const uint64_t input_bytes = label_of(file).bytes.value_or(scan.metrics().bytes_read);
    print_notice(fmt::format("{}: {}, {}{} in {}\n", to_path ? printable(destination.path) : "standard output",
                             counted(summary.rows, "row"), input_bytes > 0 ? readable_bytes(input_bytes) + " → " : "",
                             readable_bytes(summary.bytes), readable_seconds(stopwatch.seconds())));
  }
  return kSuccess;
}

std::string extent_text(const TableExtent& shown, std::optional<uint64_t> rows, size_t columns) {
  std::string text = counted(shown.rows, "row");
  if (shown.has_more_rows) {
    text = rows ? fmt::format("{} of {}", shown.rows, counted(*rows, "row")) : "the first " + text;
    text += " (--limit for more)";
  }
  if (shown.columns == columns) return fmt::format("{}, {}", text, counted(columns, "column"));
  return fmt::format("{}, {} of {} (--columns for others)", text, shown.columns, counted(columns, "column"));
}

int cat(const Arguments& arguments, const Stores& stores) {
  end_quietly_on_closed_pipe();
  Reporter reporter(!arguments.quiet);
  const Context context = reporter.watch(arguments.context);
  const File file = open_input(arguments, context, stores);
  const ScanOptions& selection = arguments.selection;
  const Scan scan =
      arguments.tail ? scan_tail(file, selection, *arguments.tail, context) : file.scan(selection, context);
  reporter.end_progress();
  const bool is_terminal = output_is_terminal();
  if (!is_terminal && !arguments.vertical) {
    write_scan(scan, {.sink = standard_output()}, "ndjson", {}, context);
    return kSuccess;
  }

  const size_t width = terminal_width(STDOUT_FILENO);
  const bool shows_all = !is_terminal || selection.limit || selection.rows || arguments.tail;
  const uint64_t max_rows = shows_all ? UINT64_MAX : kTerminalRows;
  const TableExtent shown = arguments.vertical ? print_vertically(scan, max_rows) : print_table(scan, max_rows, width);
  if (is_terminal && !arguments.quiet) {
    const bool is_whole = !selection.where && !selection.row_range && selection.offset == 0;
    const std::string extent =
        extent_text(shown, is_whole ? file.num_rows() : std::nullopt, column_labels(scan).size());
    print((arguments.vertical && shown.rows != 0 ? "\n" : "") + clipped(extent, width) + '\n');
  }
  return kSuccess;
}

/// Runs a command that works out one answer about its input, and prints that once the progress bar is gone.
template <class Answer>
int print_answer(const Arguments& arguments, const Stores& stores, const Answer& answer) {
  end_quietly_on_closed_pipe();
  Reporter reporter(!arguments.quiet);
  const Context context = reporter.watch(arguments.context);
  const std::string text = answer(open_input(arguments, context, stores), context);
  reporter.end_progress();
  print(text);
  return kSuccess;
}

int count(const Arguments& arguments, const Stores& stores) {
  return print_answer(arguments, stores, [&](const File& file, const Context& context) {
    return fmt::format("{}\n", file.scan(arguments.selection, context).count());
  });
}

int schema(const Arguments& arguments, const Stores& stores) {
  return print_answer(arguments, stores, [&](const File& file, const Context&) {
    return arguments.json ? schema_json(column_labels(file)) + '\n' : schema_text(column_labels(file));
  });
}

int stats(const Arguments& arguments, const Stores& stores) {
  return print_answer(arguments, stores, [&](const File& file, const Context& context) {
    const TableStats found = table_stats(file, arguments.selection, context);
    if (arguments.json) return to_json(found) + '\n';
    return stats_text(found, output_is_terminal() ? LongText::kCut : LongText::kWhole);
  });
}

int inspect(const Arguments& arguments, const Stores& stores) {
  return print_answer(arguments, stores, [&](const File& file, const Context&) {
    const Inspection inspection = tailrace::inspect(file);
    const size_t width = output_is_terminal() ? terminal_width(STDOUT_FILENO) : SIZE_MAX;
    return arguments.json ? to_json(inspection) + '\n' : inspection_text(label_of(file).name, inspection, width);
  });
}

int verify(const Arguments& arguments, const Stores& stores) {
  const Stopwatch stopwatch;
  Reporter reporter(!arguments.quiet);
  const Context context = reporter.watch(arguments.context);
  std::vector<std::string> unopened;
  const File file = open_undamaged_input(arguments, context, stores, unopened);
  Verification result = tailrace::verify(file, context);
  result.problems.insert(result.problems.begin(), unopened.begin(), unopened.end());
  reporter.end_progress();

  const std::string name = printable(label_of(file).name);
  for (const std::string& problem : result.problems) print_notice(printable(problem) + '\n');
  if (!result.problems.empty()) {
    print_notice(fmt::format("{} is damaged: {}\n", name, counted(result.problems.size(), "problem")));
    return kBadData;
  }
  if (!arguments.quiet) {
    print(fmt::format("{} is sound: {}, {}, {}, in {}\n", name, counted(result.rows, "row"),
                      counted(result.columns, "column"), result.checksums ? "checksums match" : "no checksums to test",
                      readable_seconds(stopwatch.seconds())));
  }
  return kSuccess;
}

int run(const Arguments& arguments, const Stores& stores) {
  switch (arguments.action) {
    case Action::kConvert: return convert(arguments, stores);
    case Action::kCat: return cat(arguments, stores);
    case Action::kCount: return count(arguments, stores);
    case Action::kSchema: return schema(arguments, stores);
    case Action::kStats: return stats(arguments, stores);
    case Action::kInspect: return inspect(arguments, stores);
    case Action::kVerify: return verify(arguments, stores);
    case Action::kPrintHelp: break;
  }
  end_quietly_on_closed_pipe();
  print(arguments.help);
  return kSuccess;
}

/// A message may quote a file's own text, so all of it but its line ends is escaped.
void print_error(std::string_view message) {
  std::signal(SIGPIPE, SIG_IGN);  // The status must tell of the failure even if no one reads of it.
  std::string text = "tailrace: ";
  while (!message.empty()) {
    const std::string_view line = message.substr(0, message.find('\n'));
    text += printable(line) + '\n';
    message.remove_prefix(std::min(message.size(), line.size() + 1));
  }
  print_notice(text);
}

}  // namespace

int run_cli(std::span<const std::string> words, const FindStore& find_store) {
  // A write to a closed pipe or past a size limit then fails like any other, and its draft is removed.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const Arguments arguments = parse_arguments(words);
    return run(arguments, Stores(find_store, arguments.storage_options));
  } catch (const Error& error) {
    print_error(error.what());
    return error.code() == ErrorCode::kInvalidArgument ? kBadUsage : kBadData;
  } catch (const std::bad_alloc&) {
    print_error("out of memory; --memory-limit and --threads bound what is used");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return kBadData;
}

}  // namespace tailrace::cli
