// The entry point that the native program and the Python package share.
#pragma once

#include <span>
#include <string>

#include "cli/stores.h"

namespace tailrace::cli {

/// The whole `tailrace` command, given the words after its name. Throws nothing, and returns the exit status: 0 for
/// success, 1 for bad data or I/O, and 2 for bad usage.
int run_cli(std::span<const std::string> words, const FindStore& find_store = {});

}  // namespace tailrace::cli
