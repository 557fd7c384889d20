// Statistics of decoded values.
#pragma once

#include "array/column.h"
#include "base/row_range.h"
#include "types/statistics.h"

namespace tailrace {

/// The null count of some rows of a column that is no dictionary and, where the type has them, their NaN count and
/// their least and greatest values. -0.0 is below 0.0, and strings are cut as in StringExtremes.
Statistics summarize(const Column& column, const Field& field, RowRange rows);

/// Extends a summary by that of further rows. One of no rows is Statistics().
void merge_summary(Statistics& summary, const Statistics& more);

}  // namespace tailrace
