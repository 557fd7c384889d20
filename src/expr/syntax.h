// A filter as it was written, before its names and literals have met a schema.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expr/comparison.h"
#include "tailrace/expr.h"

namespace tailrace {

/// A column or a literal.
struct Operand {
  size_t position = 0;            ///< The byte of the text at which it starts.
  std::vector<std::string> name;  ///< The parts of a dotted name; empty for a literal.
  Literal literal;
  std::optional<ColumnPath> path = {};  ///< In place of a name.
};

struct Syntax {
  enum class Kind {
    kAnd,      ///< Of any number of children.
    kOr,       ///< Likewise.
    kNot,      ///< Of one child.
    kValue,    ///< One operand, which must be a boolean.
    kIsNull,   ///< One operand.
    kCompare,  ///< Two operands.
    kIn,       ///< An operand, and then the items of the list.
    kLike,     ///< An operand, the pattern, and perhaps the escape character.
  };

  Kind kind;
  std::vector<Syntax> children;
  std::vector<Operand> operands;
  Comparison comparison;
};

struct Expr::Tree {
  std::string sql;
  Syntax root;
  unsigned depth = 0;  ///< How many of Expr's junctions and negations have been built around the innermost part.
};

}  // namespace tailrace
