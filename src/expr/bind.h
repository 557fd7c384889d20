#pragma once

#include <memory>

#include "expr/filter.h"
#include "tailrace/expr.h"

namespace tailrace {

/// Resolves names in `schema`, and gives each literal the type of the column that it meets.
/// Throws kInvalidArgument, pointing at the place, for a wrong name or for values that cannot be compared.
std::shared_ptr<const Filter> bind_filter(const Expr& expr, const Field& schema);

}  // namespace tailrace
