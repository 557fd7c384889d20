// The names of time zones. Instants are held in UTC and no zone's rules are ever read, so a local time cannot be
// placed.
#pragma once

#include <string_view>

#include "types/type.h"

namespace tailrace {

/// Whether the type is a timestamp in a zone other than UTC, of which a time without an offset names no value.
bool needs_offset(const Type& type);

/// Throws kInvalidArgument for `what`, such as "the text '2026-01-01'", which has no offset though `type` needs one.
[[noreturn]] void fail_without_offset(std::string_view what, const Type& type);

/// Throws kInvalidArgument unless `zone` is UTC, an offset such as "+05:30", or a name in the system's zoneinfo folder.
/// On a system without that folder, every name of the right form passes.
void check_zone(std::string_view zone);

}  // namespace tailrace
