// The options of a scan, as rows. The command's flags, Python's keywords and C's string pairs all come from them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tailrace/options.h"
#include "tailrace/scan.h"

namespace tailrace {

/// What a scan's option takes. A front end knows how to read each of these, and nothing of any one option.
enum class ScanValue : uint8_t {
  kName,          ///< Of a column.
  kNames,         ///< Of columns.
  kCondition,     ///< SQL.
  kCount,         ///< From `least` up.
  kRows,          ///< Row numbers.
  kRowRange,      ///< As text, "BEGIN:END", of which either may be left out.
  kColumnValues,  ///< A value for each of some columns.
  kNewNames,      ///< A name for each of some columns.
  kStringLayout,  ///< As text, "offsets", "large" or "views".
};

/// Who has a use for an option.
enum class ScanAudience : uint8_t {
  kEveryone,
  kArrowConsumers,  ///< It shapes Arrow batches. In the shell, only `convert` has any.
  kEngines,         ///< Only C and C++ offer it.
};

struct ScanOption {
  template <class... Types>
  using MemberOf = std::variant<Types ScanOptions::*...>;
  /// Where the value goes. Its type tells what the option takes.
  using Member =
      MemberOf<std::string, std::vector<std::string>, std::optional<std::vector<std::string>>, std::optional<Expr>,
               uint64_t, std::optional<uint64_t>, std::vector<uint64_t>, std::optional<std::vector<uint64_t>>,
               std::optional<std::pair<uint64_t, uint64_t>>, std::vector<std::pair<std::string, Literal>>,
               std::vector<std::pair<std::string, std::string>>, StringLayout>;

  std::string_view name;
  Member member;
  std::string_view help;
  ScanAudience audience = ScanAudience::kEveryone;
  uint64_t least = 0;

  ScanValue takes() const;
};

std::span<const ScanOption> all_scan_options();

/// Throws kInvalidArgument, naming the nearest.
const ScanOption& scan_option_named(std::string_view name);

/// Sets the options that `spelt` has, as text and in the way of Options. `params` are for the `?` of `where`.
/// Throws kInvalidArgument, in which `label`, if there is one, gives the name of the option.
void read_scan_options(const Options& spelt, const std::vector<Literal>& params, ScanOptions& options,
                       std::string (*label)(std::string_view name) = nullptr);

/// Throws kInvalidArgument, which names `what`.
StringLayout parse_string_layout(std::string_view text, std::string_view what);

}  // namespace tailrace
