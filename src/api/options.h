// The one table of options, from which the command makes its flags and Python checks its keywords.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/formats.h"
#include "tailrace/options.h"

namespace tailrace {

enum class Direction : uint8_t { kInput, kOutput };

enum class OptionKind : uint8_t {
  kSwitch,     ///< "true" or "false".
  kInteger,    ///< Which may be negative only where that has a meaning.
  kBytes,      ///< As parse_bytes() takes.
  kText,       ///< One of `choices`, if there are any.
  kJson,       ///< JSON text, which Python also takes as a dict, and the command as a file's name.
  kSchema,     ///< As schema_option() spells one. Python takes a schema, and the command the name of a table.
  kList,       ///< The name repeats for each item.
  kPerColumn,  ///< `name.COLUMN`, or `name` alone for every column where that has a meaning.
};

struct Option {
  std::string_view name;
  Direction direction;
  OptionKind kind;
  /// A bit for each FormatId that it applies to.
  uint32_t formats;
  std::string_view help;
  /// Separated by ", ".
  std::string_view choices = {};

  bool applies_to(FormatId format) const { return (formats >> static_cast<unsigned>(format) & 1) != 0; }
};

/// `format` is an input option too, but an argument of an output.
std::span<const Option> all_options();

/// Throws kInvalidArgument, naming the nearest.
const Option& option_named(std::string_view name, Direction direction);

/// A count of bytes such as "4096", "256MiB", "1.5 GB" or "64k". Throws kInvalidArgument, which names `what`.
uint64_t parse_bytes(std::string_view text, std::string_view what);

/// Options whose names have been checked against the table. Where one that is no list repeats, the last counts.
/// Every function throws kInvalidArgument, naming the option.
class OptionValues {
 public:
  OptionValues(Options options, Direction direction);

  /// Refuses the options that do not apply to `format`.
  void check_for(const Format& format) const;

  std::optional<std::string> text(std::string_view name) const;
  std::optional<bool> boolean(std::string_view name) const;
  std::optional<int64_t> integer(std::string_view name, int64_t min, int64_t max) const;
  std::optional<uint64_t> bytes(std::string_view name) const;
  /// The position of the value among the option's choices.
  std::optional<size_t> choice(std::string_view name) const;
  std::vector<std::string> list(std::string_view name) const;
  /// Pairs of a column and its value.
  Options per_column(std::string_view name) const;

 private:
  Options options_;
  Direction direction_;
};

/// Throws kInvalidArgument for an option that was given with a format that it does not suit.
[[noreturn]] void fail_does_not_apply(const Option& option, const Format& format);

}  // namespace tailrace
