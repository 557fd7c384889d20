// A target for every parser of untrusted input. libFuzzer, the damage test and the replay of findings share them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace tailrace::fuzz {

struct Target {
  const char* name;

  /// Valid inputs to start from.
  std::vector<std::string> (*seeds)();

  void (*parse)(ByteSpan input);

  /// Puts the input through the parser and whatever uses its result, under a cap on memory and rows.
  /// An Error is a good outcome, and gives false. Any other exception, such as for invalid Arrow, is a finding.
  bool run(ByteSpan input) const;
};

std::span<const Target> targets();

/// The contents of the files in a folder of the repository, in the order of their names. The folder may be missing.
std::vector<std::string> read_folder(const std::string& folder, std::string_view extension = {});

}  // namespace tailrace::fuzz
