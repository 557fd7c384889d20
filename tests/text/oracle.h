// A slow and obvious writer of the text formats, which shares no printing with src/. It makes an object of every cell.
#pragma once

#include <string>
#include <string_view>

#include "array/column.h"

namespace tailrace::testing {

struct OracleOptions {
  bool quote_big_numbers = false;
  bool spreadsheet = false;
};

/// `table` is a struct column in working_form() of `schema`. In Cube's formats each column is a member of its own name.
std::string oracle_write(const Column& table, const Field& schema, std::string_view format, OracleOptions options = {});

}  // namespace tailrace::testing
