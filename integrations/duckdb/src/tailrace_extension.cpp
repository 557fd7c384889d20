#include "tailrace_extension.hpp"

#include "copy_function.h"
#include "duckdb/main/extension/extension_loader.hpp"
#include "duckdb/parser/expression/constant_expression.hpp"
#include "duckdb/parser/expression/function_expression.hpp"
#include "duckdb/parser/tableref/table_function_ref.hpp"
#include "own_input.h"
#include "read_function.h"

namespace tailrace::duck {
namespace {

void register_format(duckdb::ExtensionLoader& loader, const std::string& format) {
  const duckdb::Identifier name("read_" + format);
  duckdb::TableFunctionSet readers(name);
  readers.AddFunction(read_function(name, LogicalType::VARCHAR));
  readers.AddFunction(read_function(name, LogicalType::LIST(LogicalType::VARCHAR)));
  loader.RegisterFunction(std::move(readers));
  loader.RegisterFunction(copy_function(duckdb::Identifier(format)));
}

/// For FROM 'trips.vortex'.
duckdb::unique_ptr<duckdb::TableRef> replace_vortex_path(ClientContext& client, duckdb::ReplacementScanInput& input,
                                                         duckdb::optional_ptr<duckdb::ReplacementScanData>) {
  const std::string path = duckdb::ReplacementScan::GetFullPath(input);
  if (!duckdb::ReplacementScan::CanReplace(path, {"vortex"})) return nullptr;
  duckdb::vector<duckdb::unique_ptr<duckdb::ParsedExpression>> arguments;
  arguments.push_back(duckdb::ConstantExpression::String(path));
  auto call = duckdb::make_uniq<duckdb::TableFunctionRef>();
  call->function = duckdb::make_uniq<duckdb::FunctionExpression>("read_tailrace", std::move(arguments));
  if (!duckdb::FileSystem::HasGlob(path)) {
    call->alias = duckdb::Identifier(duckdb::FileSystem::GetFileSystem(client).ExtractBaseName(path));
  }
  return call;
}

void load_extension(duckdb::ExtensionLoader& loader) {
  loader.SetDescription("Reads and writes Vortex files");
  duckdb::DBConfig& config = duckdb::DBConfig::GetConfig(loader.GetDatabaseInstance());
  duckdb::OptimizerExtension::Register(config, own_input_check());
  register_format(loader, "tailrace");
  // These names belong to DuckDB's extension `vortex`, if that has been loaded.
  if (loader.TryGetTableFunction("read_vortex")) return;
  register_format(loader, "vortex");
  config.replacement_scans.emplace_back(replace_vortex_path);
}

}  // namespace
}  // namespace tailrace::duck

void duckdb::TailraceExtension::Load(ExtensionLoader& loader) { tailrace::duck::load_extension(loader); }

extern "C" {
DUCKDB_CPP_EXTENSION_ENTRY(tailrace, loader) { tailrace::duck::load_extension(loader); }
}
