#include "cli/stores.h"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace tailrace::cli {
namespace {

/// "s3" for "s3://bucket/key", and nothing for a path.
std::string_view scheme_of(std::string_view location) {
  const size_t end = location.find("://");
  const std::string_view scheme = location.substr(0, end == std::string_view::npos ? 0 : end);
  const auto is_allowed = [](unsigned char character) { return std::isalnum(character) != 0 || character == '+'; };
  return std::ranges::all_of(scheme, is_allowed) ? scheme : std::string_view();
}

}  // namespace

StoredPaths Stores::locate(std::span<const std::string> locations) const {
  const auto url = std::ranges::find_if(locations, [](const std::string& word) { return !scheme_of(word).empty(); });
  if (url == locations.end()) return {local_file_system(), {locations.begin(), locations.end()}};
  if (find_) return find_(locations, options_);
  throw Error(ErrorCode::kUnsupported,
              "this program has no store for " + std::string(scheme_of(*url)) +
                  ":// URLs; the command of the Python package has: pip install 'tailrace[cloud]'");
}

}  // namespace tailrace::cli
