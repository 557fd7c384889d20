#pragma once

#include <cstdlib>
#include <string>

namespace tailrace::bench {

/// The program's first argument, or else a file that the yardstick has generated, such as "seed1/urls.vortex".
inline std::string input_path(int argc, char** argv, const std::string& generated) {
  if (argc > 1) return argv[1];
  const char* cache = std::getenv("YARDSTICK_CACHE");
  const char* home = std::getenv("HOME");
  return (cache ? cache : std::string(home ? home : "") + "/.cache/yardstick") + "/" + generated;
}

}  // namespace tailrace::bench
