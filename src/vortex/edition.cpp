#include "vortex/edition.h"

#include "base/error.h"

namespace tailrace::vortex {
namespace {

constexpr std::string_view kNames[] = {"core2025.05.0", "core2025.06.0", "core2025.10.0", "core2026.08.0",
                                       "core2026.08.1", "core2026.08.2", "core2026.08.3"};

}  // namespace

Edition parse_edition(std::string_view name) {
  std::string known;
  for (size_t index = 0; index < std::size(kNames); ++index) {
    if (kNames[index] == name) return static_cast<Edition>(index);
    known += format("{}{}", index == 0 ? "" : ", ", kNames[index]);
  }
  fail(ErrorCode::kInvalidArgument, "unknown edition \"{}\"; the editions are {}", name, known);
}

std::string_view name_of(Edition edition) { return kNames[static_cast<size_t>(edition)]; }

}  // namespace tailrace::vortex
