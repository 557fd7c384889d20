// The command line, as what it asks for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailrace/context.h"
#include "tailrace/options.h"
#include "tailrace/scan.h"

namespace tailrace::cli {

enum class Action : uint8_t { kPrintHelp, kConvert, kCat, kCount, kSchema, kStats, kInspect, kVerify };

/// Stands for standard input or standard output.
constexpr std::string_view kStandardStream = "-";

struct Arguments {
  Action action = Action::kPrintHelp;
  /// What --help or --version has to say.
  std::string help;

  std::vector<std::string> inputs;
  Options input_options;
  ScanOptions selection;
  /// Only this many of the selection's last rows.
  std::optional<uint64_t> tail;

  std::string output;
  /// Empty if the output's extension is to tell.
  std::string output_format;
  Options output_options;

  /// For the inputs and the output that are URLs.
  Options storage_options;

  Context context;
  bool quiet = false;
  bool json = false;
  bool vertical = false;
};

/// Throws kInvalidArgument for bad usage.
Arguments parse_arguments(std::span<const std::string> words);

}  // namespace tailrace::cli
