// What a front end needs to know of the library and of the process that it runs in.
#pragma once

#include <memory>
#include <string_view>

#include "tailrace/context.h"
#include "tailrace/io.h"

namespace tailrace {

/// The most that a user may ask for. More is surely a slip.
constexpr unsigned kMostThreads = 4096;

struct About {
  std::string_view version;
  /// The family of vector instructions in use, such as "avx2".
  std::string_view simd_level;
};

About about();

/// For a program that has the machine to itself: all the cores that the process may use.
Context default_context();

std::shared_ptr<Sink> standard_output();

}  // namespace tailrace
