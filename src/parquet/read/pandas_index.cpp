// Under the key "pandas", such an index is
//
//   {"index_columns": [{"kind": "range", "name": "id", "start": 101, "stop": 104, "step": 1}], ...}
#include "parquet/read/pandas_index.h"

#include <charconv>

#include "array/fixed_array.h"
#include "kernels/integers.h"
#include "text/json.h"

namespace tailrace::parquet::read {
namespace {

using text::Json;

class RangeValues final : public FixedArray {
 public:
  RangeValues(const RangeIndex& index, RowRange rows)
      : FixedArray("RangeIndex", index.field().type, rows.size()),
        step_(index.step),
        first_(index.start + rows.begin * step_) {}

  Bitmap validity(const Selection&) const override { return {}; }

 private:
  void read_range(RowRange rows, FixedSpan out) const override {
    kernels::fill_sequence(out.data, rows.size(), out.width, first_ + rows.begin * step_, step_);
  }

  uint64_t step_;  // Arithmetic wraps.
  uint64_t first_;
};

std::optional<int64_t> integer_in(const Json& json) {
  int64_t value = 0;
  const char* const end = json.text.data() + json.text.size();
  const auto [stop, error] = std::from_chars(json.text.data(), end, value);
  return json.kind == Json::Kind::kNumber && error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

/// Programs copy the description of a whole frame into files that have only some of its rows, so the length is tested.
std::optional<RangeIndex> range_of(const Json& level, uint64_t rows) {
  const std::optional<int64_t> start = integer_in(level["start"]);
  const std::optional<int64_t> stop = integer_in(level["stop"]);
  const std::optional<int64_t> step = integer_in(level["step"]);
  if (level["kind"].text != "range" || level["name"].kind != Json::Kind::kString) return std::nullopt;
  if (!start || !stop || step.value_or(0) == 0) return std::nullopt;
  const Int128 reach = Int128{*stop} - *start + *step - (*step > 0 ? 1 : -1);
  if (std::max<Int128>(reach / *step, 0) != rows) return std::nullopt;
  return RangeIndex{level["name"].text, *start, *step};
}

void describe_as_column(const std::string& name, Json& description) {
  Json column = Json::object();
  for (const char* key : {"name", "field_name"}) column.set(key, Json::string(name));
  for (const char* key : {"pandas_type", "numpy_type"}) column.set(key, Json::string("int64"));
  column.set("metadata", {});
  Json columns = Json::array(description["columns"].items);
  columns.items.push_back(std::move(column));
  description.set("columns", std::move(columns));
  description.set("index_columns", Json::array({Json::string(name)}));
}

}  // namespace

ArrayPtr RangeIndex::values(RowRange rows) const { return std::make_shared<RangeValues>(*this, rows); }

std::optional<RangeIndex> take_range_index(Field& schema, uint64_t rows) {
  const auto stored = std::ranges::find(schema.metadata, "pandas", &Metadata::value_type::first);
  if (stored == schema.metadata.end()) return std::nullopt;
  Json description;
  try {
    description = Json::parse(stored->second, "pandas' metadata");
  } catch (const Error&) {
    return std::nullopt;  // Then it is only text, like any other metadata.
  }
  const std::vector<Json>& levels = description["index_columns"].items;
  std::optional<RangeIndex> index = levels.size() == 1 ? range_of(levels[0], rows) : std::nullopt;
  const std::vector<Field>& columns = schema.type->fields;
  if (!index || std::ranges::find(columns, index->name, &Field::name) != columns.end()) return std::nullopt;
  describe_as_column(index->name, description);
  stored->second = description.to_string();
  return index;
}

}  // namespace tailrace::parquet::read
