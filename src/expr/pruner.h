// Judging ranges of rows by what a file records about them, without reading a value.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "types/column_path.h"
#include "types/statistics.h"

namespace tailrace {

/// For how many of some rows a condition is true. The order matters: AND gives the lesser of two, and OR the greater.
enum class Verdict : uint8_t {
  kNone,
  kSome,  ///< Or it is not known.
  kAll,
};

struct JudgedRows {
  RowRange rows;
  Verdict verdict = Verdict::kSome;

  friend bool operator==(const JudgedRows&, const JudgedRows&) = default;
};

/// Consecutive ranges, none of them empty, of which neighbours differ in their verdicts.
using Verdicts = std::vector<JudgedRows>;

/// Adds the range that follows the last, unless it is empty.
void append_verdict(Verdicts& verdicts, RowRange rows, Verdict verdict);

/// Replaces each range whose verdict is `open` with what `judge` says of it.
Verdicts refine(const Verdicts& verdicts, Verdict open, const std::function<Verdicts(RowRange)>& judge);

/// The verdicts of AND and of OR, from those of two conditions on the same rows.
Verdicts both(const Verdicts& a, const Verdicts& b);
Verdicts either(const Verdicts& a, const Verdicts& b);

/// What a pruner may consult. Each source is asked only about the rows that those before it leave in doubt.
struct Evidence {
  /// Gives zones of the column that overlap the rows, in order. Of rows that none covers, nothing is known.
  using Zones = std::function<std::vector<Zone>(const ColumnPath& column, RowRange rows)>;
  /// Gives the parts of the rows, in order, where the column may hold any of the values.
  using Probe = std::function<std::vector<RowRange>(const ColumnPath&, std::span<const Scalar> values, RowRange)>;

  std::vector<Zones> zones;
  Probe probe = {};
};

/// A predicate as statistics see it. Immutable and thread-safe.
class Pruner {
 public:
  virtual ~Pruner() = default;

  /// The columns whose zones it may ask for.
  virtual const std::vector<ColumnPath>& columns() const = 0;

  /// Those that it may probe, since it wants only a few of their values.
  virtual const std::vector<ColumnPath>& probed_columns() const = 0;

  /// Covers `rows`, which are not empty.
  virtual Verdicts judge(RowRange rows, const Evidence& evidence) const = 0;
};

using PrunerPtr = std::shared_ptr<const Pruner>;

/// The pruner of `a AND b`. Either may be null.
PrunerPtr both(PrunerPtr a, PrunerPtr b);

}  // namespace tailrace
