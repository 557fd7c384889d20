#include "cli/arguments.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <optional>

#include "api/environment.h"
#include "api/formats.h"
#include "api/option_text.h"
#include "api/options.h"
#include "cli/flag_values.h"
#include "cli/usage.h"

namespace tailrace::cli {
namespace {

/// The groups of flags that only some commands have.
enum Flags : uint8_t { kSelection = 1, kOutput = 2, kDisplay = 4, kJson = 8 };

struct Command {
  Action action;
  unsigned flags;
  const char* name;
  const char* operands;
  const char* summary;
  const char* examples;
};

constexpr Command kCommands[] = {
    {Action::kConvert, kSelection | kOutput, "convert", "INPUT... OUTPUT", "Write a table in another format",
     R"(  tailrace convert trips.vortex trips.parquet
  tailrace convert trips.csv.gz trips.vortex --compact --type zip=string
  tailrace convert drops/ table/ --to vortex --partition-by year,month
  tailrace convert data/ - --to ndjson --columns id,fare --where "fare > 10" --limit 100
  tailrace convert result.arrows - --to cube-compact --request request.json
)"},
    {Action::kCat, kSelection | kDisplay, "cat", "INPUT...", "Show rows: a table on a terminal, NDJSON into a pipe",
     R"(  tailrace cat trips.vortex --columns id,trip.fare --where "city IN ('Oslo', 'Bern') AND fare > 10"
  tailrace cat trips.vortex --where "city = ?" --param "$CITY" | jq .fare
  tailrace cat trips.vortex --rows 0,500,123456
  tailrace cat trips.vortex --tail 5 --vertical
)"},
    {Action::kCount, kSelection, "count", "INPUT...", "Print the number of rows",
     R"(  tailrace count trips.vortex
  tailrace count lake/ --where "status >= 500"
)"},
    {Action::kSchema, kJson, "schema", "INPUT...", "Show the columns' names and types",
     R"(  tailrace schema trips.vortex
  tailrace schema lake/ --json | jq -r '.columns[].name'
)"},
    {Action::kStats, kSelection | kJson, "stats", "INPUT...", "Show each column's extremes and nulls",
     R"(  tailrace stats trips.vortex
  tailrace stats lake/ --columns fare,tip --where "city = 'Oslo'" --json
)"},
    {Action::kInspect, kJson, "inspect", "INPUT...", "Show the schema, and where the bytes go",
     R"(  tailrace inspect trips.vortex
  tailrace inspect trips.vortex --json | jq '.columns[].name'
)"},
    {Action::kVerify, 0, "verify", "INPUT...", "Decode everything, and test statistics and checksums",
     R"(  tailrace verify trips.vortex
  tailrace verify archive/ --quiet && echo sound
)"},
};

constexpr const char* kOverview = R"(Examples:
  tailrace convert trips.csv trips.vortex
  tailrace cat trips.vortex --where "fare > 10"
  tailrace convert --help

An input is a file, a folder, a quoted pattern, a URL, or - for standard input.
The exit status is 0 for success, 1 for bad data or I/O, and 2 for bad usage.
)";

std::string flag_named(std::string_view name) {
  std::string flag = fmt::format("--{}", name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::string flag_for(const Option& option) { return option.name == "format" ? "--from" : flag_named(option.name); }

const char* placeholder_for(ScanValue value) {
  switch (value) {
    case ScanValue::kName: return "NAME";
    case ScanValue::kNames: return "A,B";
    case ScanValue::kCondition: return "SQL";
    case ScanValue::kCount: return "N";
    case ScanValue::kRows: return "N,N";
    case ScanValue::kRowRange: return "BEGIN:END";
    case ScanValue::kColumnValues: return "COLUMN=VALUE";
    case ScanValue::kNewNames: return "OLD=NEW";
    case ScanValue::kStringLayout: break;
  }
  return "LAYOUT";
}

std::string placeholder_for(const Option& option) {
  if (!option.choices.empty()) return fmt::format("{{{}}}", option.choices);
  if (option.name == "format") return "FORMAT";
  switch (option.kind) {
    case OptionKind::kInteger: return "N";
    case OptionKind::kBytes: return "SIZE";
    case OptionKind::kJson:
    case OptionKind::kSchema: return "FILE";
    case OptionKind::kList: return "A,B";
    case OptionKind::kPerColumn: return "COLUMN=VALUE";
    default: return "TEXT";
  }
}

/// Lets the help say which formats an option is for, unless that is every kind of file.
std::string help_for(const Option& option) {
  if (option.applies_to(FormatId::kArrow)) return std::string(option.help);
  std::vector<std::string_view> formats;
  for (const Format& candidate : all_formats()) {
    if (option.applies_to(candidate.id)) formats.push_back(candidate.name);
  }
  return fmt::format("{} ({})", option.help, fmt::join(formats, ", "));
}

/// CLI11 takes a switch's value only after "=", but `--header false` is how people type it.
std::vector<std::string> with_switch_values_joined(std::span<const std::string> words) {
  const auto is_switch = [](const std::string& word) {
    return std::ranges::any_of(all_options(), [&](const Option& option) {
      return option.kind == OptionKind::kSwitch && flag_for(option) == word;
    });
  };
  std::vector<std::string> joined;
  for (const std::string& word : words) {
    if ((word == "true" || word == "false") && !joined.empty() && is_switch(joined.back())) {
      joined.back() += "=" + word;
    } else {
      joined.push_back(word);
    }
  }
  return joined;
}

/// The flags and operands of one command, as a subcommand takes them.
class Parser {
 public:
  Parser(const Command& command, CLI::App& subcommand) : command_(command), app_(subcommand) {
    result_.action = command.action;
    result_.context = default_context();
    app_.usage(fmt::format("Usage: tailrace {} {} [OPTIONS]", command.name, command.operands));
    app_.footer(fmt::format("Examples:\n{}", command.examples));

    add_general_flags();
    if (has(kSelection)) add_selection_flags();
    if (has(kDisplay)) add_display_flags();
    add_library_options("Input", Direction::kInput, result_.input_options);
    if (has(kOutput)) add_output_flags();
  }

  /// Once the subcommand has been parsed. `last_operands` are those that may look like flags.
  Arguments finish(std::span<const std::string> last_operands) {
    std::vector<std::string> operands = app_.remaining();
    for (const std::string& operand : operands) {
      if (operand.starts_with('-') && operand != kStandardStream) fail_unknown_flag(operand);
    }
    operands.insert(operands.end(), last_operands.begin(), last_operands.end());
    take_operands(std::move(operands));

    read_scan_options(scan_options_, params_, result_.selection, flag_named);
    if (!result_.selection.where && !params_.empty()) fail_usage("--param is given, but no --where");
    return std::move(result_);
  }

 private:
  using Take = std::function<void(const std::string& text, const std::string& flag)>;

  bool has(Flags flags) const { return (command_.flags & flags) != 0; }

  /// A flag with one value, which `take` gets each time that it is used.
  CLI::Option* add(const std::string& names, const std::string& placeholder, const std::string& help,
                   const Take& take) {
    const std::string flag = names.substr(0, names.find(','));
    const auto callback = [take, flag](const CLI::results_t& texts) {
      for (const std::string& text : texts) take(text, flag);
      return true;
    };
    return app_.add_option(names, callback, help)->type_name(placeholder)->take_all()->group(group_);
  }

  void add_general_flags() {
    if (has(kJson)) app_.add_flag("--json", result_.json, "Prints one JSON object");
    add("--threads", "N", "By default, the cores that the process may use", [this](auto& text, auto& flag) {
      result_.context.threads = static_cast<unsigned>(parse_count(text, flag, 1, kMostThreads));
    });
    add("--memory-limit", "SIZE", "Bounds the work in flight, as in 256MiB",
        [this](auto& text, auto& flag) { result_.context.memory_limit = parse_bytes(text, flag); });
    add("--storage-option", "KEY=VALUE", "A setting of the store of a URL, such as region=eu-north-1",
        [this](const std::string& text, auto& flag) {
          // The text may be a secret, so the message does not repeat it.
          const size_t sign = text.find('=');
          if (sign == std::string::npos) fail_usage("{} takes KEY=VALUE", flag);
          result_.storage_options.emplace_back(text.substr(0, sign), text.substr(sign + 1));
        });
    app_.add_flag("-q,--quiet", result_.quiet, "Prints no progress and no closing line");
  }

  void add_selection_flags() {
    group_ = "Selection";
    add_scan_options(ScanAudience::kEveryone, "");
    add("--param,--params", "VALUE", "The value of the next ? in the condition, which is never read as SQL",
        [this](auto& text, auto&) { params_.emplace_back(text); });
  }

  void add_display_flags() {
    group_ = "Display";
    add("--tail", "N", "Only the last N of the selected rows",
        [this](auto& text, auto& flag) { result_.tail = parse_count(text, flag); });
    app_.add_flag("--vertical", result_.vertical, "A line for each value, uncut, also into a pipe")->group(group_);
  }

  void add_output_flags() {
    group_ = "Output";
    add("--to", "FORMAT", "The output's format, instead of telling it from the extension: " + list_of_formats(),
        [this](auto& text, auto&) { result_.output_format = text; });
    add_library_options("Output", Direction::kOutput, result_.output_options);
    add_scan_options(ScanAudience::kArrowConsumers, " (arrow, arrows)");
  }

  void add_scan_options(ScanAudience audience, std::string_view help_suffix) {
    for (const ScanOption& option : all_scan_options()) {
      if (option.audience != audience) continue;
      add(flag_named(option.name), placeholder_for(option.takes()), fmt::format("{}{}", option.help, help_suffix),
          [this, &option](auto& text, auto& flag) { add_option(option, text, flag, scan_options_); });
    }
  }

  void add_library_options(const char* group, Direction direction, Options& options) {
    group_ = group;
    for (const Option& option : all_options()) {
      if (option.direction != direction) continue;
      const std::string flag = flag_for(option);
      if (option.kind == OptionKind::kSwitch) {
        add_switch(flag, option, options);
      } else {
        add(option.name == "types" ? "--type,--types" : flag, placeholder_for(option), help_for(option),
            [&](auto& text, auto& used) { add_option(option, text, used, options); });
      }
    }
  }

  void add_switch(const std::string& flag, const Option& option, Options& options) {
    const auto set = [&](int64_t count) { options.emplace_back(option.name, count > 0 ? "true" : "false"); };
    const std::string names = fmt::format("{},!--no-{}", flag, flag.substr(2));
    app_.add_flag_function(names, set, help_for(option))->take_last()->group(group_);
  }

  void take_operands(std::vector<std::string> operands) {
    const bool has_output = has(kOutput);
    if (operands.size() < (has_output ? 2 : 1)) {
      fail_usage("{} needs {}, as in:\n{}", command_.name, has_output ? "an input and an output" : "an input",
                 std::string_view(command_.examples, std::strcspn(command_.examples, "\n")));
    }
    if (has_output) {
      result_.output = std::move(operands.back());
      operands.pop_back();
    }
    if (operands.size() > 1 && std::ranges::count(operands, kStandardStream) > 0) {
      fail_usage("standard input cannot be one of several inputs");
    }
    result_.inputs = std::move(operands);
  }

  [[noreturn]] void fail_unknown_flag(const std::string& word) const {
    const std::string flag = word.substr(0, word.find('='));
    std::vector<std::string> known;
    for (const CLI::Option* option : app_.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    fail_usage("{} has no option {}{}", command_.name, flag, did_you_mean(flag, known));
  }

  const Command& command_;
  CLI::App& app_;
  std::string group_ = "OPTIONS";
  Arguments result_;
  Options scan_options_;  // They are read last, once every --param is known.
  std::vector<Literal> params_;
};

/// Only the subcommand that is named gets its flags, and `parser` with them. Making all would slow every start.
void add_subcommands(CLI::App& app, std::optional<Parser>& parser) {
  app.usage("Usage: tailrace COMMAND INPUT... [OPTIONS]");
  app.set_version_flag("--version", fmt::format("tailrace {} ({})", about().version, about().simd_level));
  app.get_formatter()->column_width(36);
  app.get_formatter()->enable_footer_formatting(false);
  app.get_formatter()->enable_default_flag_values(false);
  // What CLI11 does not know is left for our own messages, which name the nearest.
  app.allow_extras()->require_subcommand(0, 1);
  for (const Command& command : kCommands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary)->group("Commands");
    subcommand->preparse_callback([&, subcommand](size_t) { parser.emplace(command, *subcommand); });
  }
  app.footer(kOverview);
}

[[noreturn]] void fail_unknown_command(const std::string& word) {
  std::vector<std::string> names;
  for (const Command& command : kCommands) names.emplace_back(command.name);
  const std::string all = fmt::format("; the first word is one of {}", fmt::join(names, ", "));
  names.insert(names.end(), {"--help", "--version"});
  const std::string nearest = did_you_mean(word, names);
  fail_usage("\"{}\" is not a command{}", word, nearest.empty() ? all : nearest);
}

}  // namespace

Arguments parse_arguments(std::span<const std::string> words) {
  CLI::App app("Vortex to Arrow, Parquet and JSON, with nothing in between.", "tailrace");
  std::optional<Parser> parser;
  add_subcommands(app, parser);
  if (words.empty()) fail_usage("no command is given\n\n{}", app.help());
  if (words.front() == "help") return {.help = app.help()};

  // All that follows "--" is an operand, even if it looks like a flag.
  const auto mark = std::ranges::find(words, "--");
  std::vector<std::string> flagged = with_switch_values_joined({words.begin(), mark});
  std::ranges::reverse(flagged);  // As CLI11 wants them.
  try {
    app.parse(flagged);
  } catch (const CLI::CallForHelp&) {
    return {.help = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.help = fmt::format("{}\n", version.what())};
  } catch (const CLI::ParseError& error) {
    fail_usage("{}", error.what());
  }
  if (!app.remaining().empty()) fail_unknown_command(app.remaining().front());
  if (!parser) fail_unknown_command(words.front());
  return parser->finish({mark == words.end() ? mark : mark + 1, words.end()});
}

}  // namespace tailrace::cli
