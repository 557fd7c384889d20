#include "cli/forgotten_output.h"

#include <algorithm>
#include <filesystem>

#include "api/display.h"
#include "api/formats.h"
#include "api/options.h"
#include "cli/usage.h"
#include "tailrace/error.h"

namespace tailrace::cli {
namespace {

namespace fs = std::filesystem;

/// However the two paths are spelt.
bool are_in_one_folder(const fs::path& first, const fs::path& second) {
  // Joining with the working folder gives a bare name a parent, and leaves an absolute path as it is.
  const auto folder_of = [](const fs::path& path) {
    const fs::path joined = "." / path;
    return (joined.has_filename() ? joined : joined.parent_path()).parent_path();
  };
  std::error_code unknown;
  return fs::equivalent(folder_of(first), folder_of(second), unknown);
}

/// Whether one pattern, such as `drops/*` or `*/part.csv`, may have given both the inputs and the output.
bool is_among_several_inputs(const fs::path& output, const std::vector<std::string>& inputs) {
  const auto is_beside = [&](const fs::path& input) { return are_in_one_folder(input, output); };
  const auto has_same_name = [&](const fs::path& input) { return input.filename() == output.filename(); };
  return inputs.size() > 1 && (std::ranges::any_of(inputs, is_beside) || std::ranges::all_of(inputs, has_same_name));
}

/// Whether the output is the only other visible entry of the input's folder, and follows it as in the shell's `*`.
bool is_second_of_two(const fs::path& output, const fs::path& input) {
  if (output.parent_path() != input.parent_path() || output.filename() <= input.filename()) return false;
  std::error_code unknown;
  const auto is_visible = [](const fs::path& entry) { return !entry.filename().string().starts_with('.'); };
  return std::ranges::count_if(fs::directory_iterator(("." / output).parent_path(), unknown), is_visible) == 2;
}

/// Whether the command would do no more than copy its input, which is seldom what anyone wants of it.
bool only_copies(const Arguments& arguments) {
  const ScanOptions& selection = arguments.selection;
  return arguments.output_options.empty() && !selection.where && !selection.columns && !selection.limit;
}

bool have_same_columns(const std::string& first, const std::string& second, const Options& options) {
  try {
    return std::ranges::equal(column_labels(File::open(first, options)), column_labels(File::open(second, options)), {},
                              &ColumnLabel::name, &ColumnLabel::name);
  } catch (const Error&) {
    return false;
  }
}

/// Whether the output is one more table like the inputs, where a pattern such as `*/*.csv` would find it with them.
bool is_last_of_a_series(const Arguments& arguments) {
  const fs::path output = arguments.output;
  const auto is_alike = [&](const fs::path& input) {
    return input.extension() == output.extension() && std::ranges::distance(input) == std::ranges::distance(output);
  };
  const std::vector<std::string>& inputs = arguments.inputs;
  if (!std::ranges::all_of(inputs, is_alike)) return false;
  if (inputs.size() == 1 && !(only_copies(arguments) && is_second_of_two(output, inputs[0]))) return false;
  std::error_code unknown;
  return fs::is_regular_file(inputs.back(), unknown) &&
         have_same_columns(inputs.back(), arguments.output, arguments.input_options);
}

bool extension_contradicts(const Format& wanted, fs::path output, const fs::path& last_input) {
  const bool is_named_like_input = output.has_extension() && output.extension() == last_input.extension();
  if (output.extension() == ".gz" || output.extension() == ".zst") output = output.stem();
  const Format* named = format_by_extension(output.string());
  // An unknown extension says nothing by itself, and Cube's responses are JSON.
  if (named == nullptr || (!wanted.is_file && named->id == FormatId::kJson)) return is_named_like_input;
  return named->id != wanted.id;
}

}  // namespace

void check_output_is_no_input(const Arguments& arguments) {
  std::error_code unknown;
  if (!fs::is_regular_file(arguments.output, unknown)) return;
  if (OptionValues(arguments.output_options, Direction::kOutput).text("mode") == "overwrite") return;
  const bool may_be_input =
      is_among_several_inputs(arguments.output, arguments.inputs) ||
      (!arguments.output_format.empty() &&
       extension_contradicts(format_named(arguments.output_format), arguments.output, arguments.inputs.back())) ||
      is_last_of_a_series(arguments);
  if (may_be_input) {
    fail_usage("{} looks like one more input, so it is not replaced; name the output last, or give --mode overwrite",
               arguments.output);
  }
}

}  // namespace tailrace::cli
