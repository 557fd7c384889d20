// Which members a result has, and where each one's values come from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/cube/response.h"
#include "text/json.h"

namespace tailrace::text {

struct MemberValues {
  std::optional<size_t> column;
  bool is_time = false;
  std::string constant = "null";  ///< The JSON in every row, if there is no column.
};

struct Members {
  std::vector<std::string> names;

  /// One for each name, except in the compact format, where Cube's rows can be shorter or longer than its list.
  std::vector<MemberValues> values;
};

/// `request` is from as_request(), or null to make each column a member. Throws kInvalidArgument with Cube's messages.
Members plan_members(const Field& schema, const Json& request, CubeFormat format);

}  // namespace tailrace::text
