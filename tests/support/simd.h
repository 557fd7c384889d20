#pragma once

#include <doctest/doctest.h>

#include <string>

#include "kernels/dispatch.h"

namespace tailrace::testing {

/// Runs `check` once for each family of vector instructions that this CPU has.
template <class Check>
void for_each_simd_level(Check&& check) {
  const auto levels = kernels::supported_simd_levels();
  for (const std::string_view level : levels) {
    kernels::limit_simd_level(level);
    INFO("SIMD level ", std::string(level));
    check();
  }
  kernels::limit_simd_level(levels.front());
}

}  // namespace tailrace::testing
