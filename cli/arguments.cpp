#include "cli/arguments.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>

#include "api/environment.h"
#include "api/formats.h"
#include "api/option_text.h"
#include "api/options.h"
#include "cli/flag_values.h"
#include "cli/usage.h"

namespace tailrace::cli {
namespace {

struct Command {
  Action action;
  const char* name;
  const char* operands;
  const char* summary;
  const char* examples;
};

constexpr Command kCommands[] = {
    {Action::kConvert, "convert", "INPUT... OUTPUT", "Write a table in another format",
     R"(  tailrace convert trips.vortex trips.parquet
  tailrace convert trips.csv.gz trips.vortex --compact --type zip=string
  tailrace convert drops/ table/ --to vortex --partition-by year,month
  tailrace convert data/ - --to ndjson --columns id,fare --where "fare > 10" --limit 100
  tailrace convert result.arrows - --to cube-compact --request request.json
)"},
    {Action::kCat, "cat", "INPUT...", "Show rows: a table on a terminal, NDJSON into a pipe",
     R"(  tailrace cat trips.vortex --columns id,trip.fare --where "city IN ('Oslo', 'Bern') AND fare > 10"
  tailrace cat trips.vortex --where "city = ?" --param "$CITY" | jq .fare
  tailrace cat trips.vortex --rows 0,500,123456
)"},
    {Action::kInspect, "inspect", "INPUT...", "Show the schema, and where the bytes go",
     R"(  tailrace inspect trips.vortex
  tailrace inspect trips.vortex --json | jq '.columns[].name'
)"},
    {Action::kVerify, "verify", "INPUT...", "Decode everything, and test statistics and checksums",
     R"(  tailrace verify trips.vortex
  tailrace verify archive/ --quiet && echo sound
)"},
};

constexpr const char* kOverview = R"(
Examples:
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
  std::string formats;
  for (const Format& candidate : all_formats()) {
    if (option.applies_to(candidate.id)) formats += fmt::format("{}{}", formats.empty() ? "" : ", ", candidate.name);
  }
  return fmt::format("{} ({})", option.help, formats);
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

/// The flags of one command.
class Parser {
 public:
  explicit Parser(const Command& command)
      : command_(command), app_(command.summary, fmt::format("tailrace {}", command.name)) {
    result_.action = command.action;
    result_.context = default_context();
    app_.usage(fmt::format("Usage: tailrace {} {} [OPTIONS]", command.name, command.operands));
    app_.get_formatter()->column_width(36);
    app_.allow_extras();

    add_general_flags();
    if (command.action == Action::kConvert || command.action == Action::kCat) add_selection_flags();
    add_library_options("Input", Direction::kInput, result_.input_options);
    if (command.action == Action::kConvert) add_output_flags();
  }

  Arguments parse(std::span<const std::string> words) {
    // All that follows "--" is an operand, even if it looks like a flag.
    const auto mark = std::ranges::find(words, "--");
    std::vector<std::string> flagged = with_switch_values_joined({words.begin(), mark});
    std::ranges::reverse(flagged);  // As CLI11 wants them.
    try {
      app_.parse(flagged);
    } catch (const CLI::CallForHelp&) {
      return {.help = fmt::format("{}\nA switch is turned off by --no-, as in --no-header.\n\nExamples:\n{}",
                                  app_.help(), command_.examples)};
    } catch (const CLI::ParseError& error) {
      fail_usage("{}", error.what());
    }
    std::vector<std::string> operands = app_.remaining();
    for (const std::string& operand : operands) {
      if (operand.starts_with('-') && operand != kStandardStream) fail_unknown_flag(operand);
    }
    if (mark != words.end()) operands.insert(operands.end(), mark + 1, words.end());
    take_operands(std::move(operands));

    read_scan_options(scan_options_, params_, result_.selection, flag_named);
    if (!result_.selection.where && !params_.empty()) fail_usage("--param is given, but no --where");
    return std::move(result_);
  }

 private:
  using Take = std::function<void(const std::string& text, const std::string& flag)>;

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
    if (command_.action == Action::kInspect) app_.add_flag("--json", result_.json, "Prints one JSON object");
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
    app_.add_flag_function(flag, set, help_for(option))->group(group_);
    // The help says once that every switch has its opposite.
    app_.add_flag_callback("--no-" + flag.substr(2), [&] { options.emplace_back(option.name, "false"); })->group("");
  }

  void take_operands(std::vector<std::string> operands) {
    const bool has_output = command_.action == Action::kConvert;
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
  CLI::App app_;
  std::string group_ = "OPTIONS";
  Arguments result_;
  Options scan_options_;  // They are read last, once every --param is known.
  std::vector<Literal> params_;
};

std::string overview() {
  std::string text = "Vortex to Arrow, Parquet and JSON, with nothing in between.\n\n";
  text += "Usage: tailrace COMMAND INPUT... [OPTIONS]\n       tailrace --version\n\nCommands:\n";
  for (const Command& command : kCommands) text += fmt::format("  {:<9} {}\n", command.name, command.summary);
  return text + kOverview;
}

}  // namespace

Arguments parse_arguments(std::span<const std::string> words) {
  if (words.empty()) fail_usage("no command is given\n\n{}", overview());
  const std::string& first = words.front();
  if (first == "--help" || first == "-h" || first == "help") return {.help = overview()};
  if (first == "--version") return {.help = fmt::format("tailrace {} ({})\n", about().version, about().simd_level)};

  std::vector<std::string> known = {"--help", "--version"};
  for (const Command& command : kCommands) {
    if (first == command.name) return Parser(command).parse(words.subspan(1));
    known.emplace_back(command.name);
  }
  const std::string nearest = did_you_mean(first, known);
  fail_usage("\"{}\" is not a command{}", first,
             nearest.empty() ? "; the first word is convert, cat, inspect or verify" : nearest);
}

}  // namespace tailrace::cli
