// The options of an input, checked once for all of its files.
#pragma once

#include "api/options.h"
#include "dataset/table_plan.h"

namespace tailrace {

namespace vortex {
class LastSchema;
}

struct InputOptions {
  /// Throws kInvalidArgument.
  explicit InputOptions(const Options& options);

  bool memory_map() const { return values.boolean("memory_map").value_or(false); }

  /// A format reads its own from these. In a table of several formats, it passes over those of the others.
  OptionValues values;

  /// Those that shape the table, whatever its files' formats.
  DatasetOptions table;

  /// Null unless the option `format` names one.
  const Format* format = nullptr;

  /// Shared by the files that are opened under these options.
  std::shared_ptr<vortex::LastSchema> last_vortex_schema;

  /// Null if `cache_bytes` is 0.
  std::shared_ptr<LookupCache> cache;
};

}  // namespace tailrace
