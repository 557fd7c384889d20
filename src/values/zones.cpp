#include "values/zones.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/ascii.h"
#include "base/error.h"
#include "values/scanner.h"

namespace tailrace {
namespace {

bool is_utc(std::string_view zone) {
  constexpr std::string_view kNames[] = {"UTC", "GMT", "UCT", "Universal", "Zulu", "Z", "+00:00", "-00:00"};
  constexpr std::string_view kFolder = "Etc/";
  if (zone.starts_with(kFolder)) zone.remove_prefix(kFolder.size());
  return std::ranges::any_of(kNames, [&](std::string_view name) { return ascii::equal_ignoring_case(name, zone); });
}

/// "+HH:MM" or "-HH:MM", as Arrow's format spells them.
bool is_fixed_offset(std::string_view zone) {
  Scanner text(zone);
  if (text.take_sign() == 0) return false;
  const auto hours = text.take_number(2, 2);
  if (!hours || *hours > 23 || !text.take(':')) return false;
  const auto minutes = text.take_number(2, 2);
  return minutes && *minutes <= 59 && text.at_end();
}

/// Names start with a capital and have no dot, which rules out the folder's other files and any path that leaves it.
bool has_form_of_zone_name(std::string_view zone) {
  const auto is_allowed = [](char c) {
    return ascii::is_letter(c) || ascii::is_digit(c) || c == '/' || c == '_' || c == '+' || c == '-';
  };
  return !zone.empty() && zone[0] >= 'A' && zone[0] <= 'Z' && std::ranges::all_of(zone, is_allowed);
}

std::filesystem::path zoneinfo_folder() {
  const char* chosen = std::getenv("TZDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/zoneinfo";
}

}  // namespace

bool needs_offset(const Type& type) { return !type.zone.empty() && !is_utc(type.zone); }

void fail_without_offset(std::string_view what, const Type& type) {
  fail(ErrorCode::kInvalidArgument,
       "{} has no offset, so it names no instant in {}; give it one, such as +01:00 or Z, or use a type without a zone",
       what, type.zone);
}

void check_zone(std::string_view zone) {
  if (ascii::equal_ignoring_case(zone, "UTC") || is_fixed_offset(zone)) return;
  const std::filesystem::path folder = zoneinfo_folder();
  std::error_code absent;
  if (has_form_of_zone_name(zone) &&
      (std::filesystem::is_regular_file(folder / zone, absent) || !std::filesystem::is_directory(folder, absent))) {
    return;
  }
  fail(ErrorCode::kInvalidArgument,
       "there is no time zone \"{:.60}\"; zones are spelt like UTC, +05:30 and Europe/Oslo", zone);
}

}  // namespace tailrace
