#include "api/input_options.h"

#include "base/error.h"
#include "dataset/schema_text.h"
#include "dataset/type_name.h"
#include "scan/lookup_cache.h"
#include "vortex/file_schema.h"

namespace tailrace {
namespace {

/// Holds the parsed segments and symbol tables of some ten million rows. Nothing is taken before a lookup needs it.
constexpr uint64_t kDefaultCacheBytes = 128 * kMiB;

std::shared_ptr<LookupCache> make_cache(const OptionValues& options) {
  const uint64_t bytes = options.bytes("cache_bytes").value_or(kDefaultCacheBytes);
  return bytes == 0 ? nullptr : std::make_shared<LookupCache>(bytes);
}

Field given_schema(std::string_view text) {
  try {
    return decode_schema(text);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    fail(ErrorCode::kInvalidArgument, "schema: {}", error.what());
  }
}

DatasetOptions dataset_options(const OptionValues& options) {
  if (const std::optional<std::string> type = options.text("types")) {
    fail(ErrorCode::kInvalidArgument, "types must say which column has the type {}", *type);
  }
  DatasetOptions dataset{.filename_column = options.text("filename_column").value_or("")};
  for (const auto& entry : options.per_column("types")) {
    const auto place = [&] { return format("types, for the column \"{}\"", entry.first); };
    dataset.types.emplace_back(entry.first, at_place(place, [&] { return parse_type_name(entry.second); }));
  }
  if (const std::optional<std::string> schema = options.text("schema")) {
    if (!dataset.types.empty())
      fail(ErrorCode::kInvalidArgument, "types cannot be given with schema, which has every column's type");
    dataset.schema = given_schema(*schema);
  }
  return dataset;
}

}  // namespace

InputOptions::InputOptions(const Options& options)
    : values(options, Direction::kInput),
      table(dataset_options(values)),
      last_vortex_schema(std::make_shared<vortex::LastSchema>()),
      cache(make_cache(values)) {
  const std::optional<std::string> name = values.text("format");
  if (!name) return;
  format = &format_named(*name);
  if (!format->is_file) fail(ErrorCode::kInvalidArgument, "the format {} can be written, but not read", *name);
  values.check_for(*format);
}

}  // namespace tailrace
