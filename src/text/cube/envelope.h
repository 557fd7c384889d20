// The text around the `data` of a response's results: before each, and then after the last.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/json.h"

namespace tailrace::text {

/// Without an envelope there is none.
std::vector<std::string> single_envelope(const std::optional<std::string>& envelope);

/// `envelope` is the multi form's fields, or an array of those of each result. What it leaves out is taken from the
/// `requests`, of which there is one for each result, null or from as_request().
std::vector<std::string> multi_envelope(const std::optional<std::string>& envelope, std::span<const Json> requests);

}  // namespace tailrace::text
