// The class by which DuckDB's own build links an extension statically. It derives both names from the extension's.
#pragma once

#include "duckdb.hpp"

namespace duckdb {

class TailraceExtension : public Extension {
 public:
  void Load(ExtensionLoader& loader) override;
  std::string Name() override { return "tailrace"; }
};

}  // namespace duckdb
