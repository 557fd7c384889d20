// Where the command's paths and URLs lead.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tailrace/file_system.h"
#include "tailrace/options.h"

namespace tailrace::cli {

struct StoredPaths {
  std::shared_ptr<FileSystem> file_system;
  std::vector<std::string> paths;
};

/// Gives the store of some URLs, and its paths for them. The Python package has one, and the native program does not.
using FindStore = std::function<StoredPaths(std::span<const std::string> urls, const Options& storage_options)>;

/// The stores of one command.
class Stores {
 public:
  Stores(FindStore find, Options storage_options) : find_(std::move(find)), options_(std::move(storage_options)) {}

  StoredPaths locate(std::span<const std::string> locations) const;

 private:
  FindStore find_;
  Options options_;
};

}  // namespace tailrace::cli
