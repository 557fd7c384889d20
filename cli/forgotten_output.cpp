#include "cli/forgotten_output.h"

#include <algorithm>
#include <filesystem>

#include "api/formats.h"
#include "api/options.h"
#include "cli/usage.h"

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
       extension_contradicts(format_named(arguments.output_format), arguments.output, arguments.inputs.back()));
  if (may_be_input) {
    fail_usage("{} looks like one more input, so it is not replaced; name the output last, or give --mode overwrite",
               arguments.output);
  }
}

}  // namespace tailrace::cli
