#include "api/input_options.h"

#include "base/error.h"
#include "dataset/type_name.h"

namespace tailrace {
namespace {

DatasetOptions dataset_options(const OptionValues& options) {
  if (const std::optional<std::string> type = options.text("types")) {
    fail(ErrorCode::kInvalidArgument, "types must say which column has the type {}", *type);
  }
  DatasetOptions dataset{.filename_column = options.text("filename_column").value_or("")};
  for (const auto& entry : options.per_column("types")) {
    const auto place = [&] { return format("types, for the column \"{}\"", entry.first); };
    dataset.types.emplace_back(entry.first, at_place(place, [&] { return parse_type_name(entry.second); }));
  }
  return dataset;
}

}  // namespace

InputOptions::InputOptions(const Options& options, Importers given_importers)
    : values(options, Direction::kInput), table(dataset_options(values)), importers(std::move(given_importers)) {
  const std::optional<std::string> name = values.text("format");
  if (!name) return;
  format = &format_named(*name);
  if (!format->is_file) fail(ErrorCode::kInvalidArgument, "the format {} can be written, but not read", *name);
  values.check_for(*format);
}

}  // namespace tailrace
