#include "arrow/arrow_buffers.h"

#include "arrow/arrow_field.h"

namespace tailrace {
namespace {

struct BatchDecoding {
  const Batch& batch;
  const std::vector<Field>& fields;
  StoreMode store_mode;
  size_t first_column;

  /// Nothing if several rows overflow a column's form.
  std::optional<Column> try_decode(RowRange rows) const {
    Column table{.size = rows.size(), .children = std::vector<Column>(fields.size())};
    for (size_t turn = 0; turn < fields.size(); ++turn) {
      const size_t i = (first_column + turn) % fields.size();
      try {
        table.children[i] = decode(*batch.columns[i], rows, fields[i], store_mode);
      } catch (const Overflow& overflow) {
        if (rows.size() > 1) return std::nullopt;
        fail(ErrorCode::kLimit, "column \"{}\": {}", fields[i].name, overflow.what());
      }
    }
    return table;
  }

  void append(RowRange rows, std::vector<Column>& out) const {
    if (std::optional<Column> table = try_decode(rows)) return out.push_back(*std::move(table));
    const uint64_t middle = rows.begin + rows.size() / 2;
    append({rows.begin, middle}, out);
    append({middle, rows.end}, out);
  }
};

}  // namespace

std::vector<Buffer> arrow_buffers(const Column& column, const Field& field) {
  switch (layout_of(field)) {
    case ArrowLayout::kNull: return {};
    case ArrowLayout::kFixedBinary: return {column.validity, column.children[0].values};
    case ArrowLayout::kStrings: return {column.validity, column.offsets, column.data[0]};
    case ArrowLayout::kStringViews: {
      std::vector<Buffer> buffers{column.validity, column.values};
      buffers.insert(buffers.end(), column.data.begin(), column.data.end());
      return buffers;
    }
    case ArrowLayout::kList: return {column.validity, column.offsets};
    case ArrowLayout::kListView: return {column.validity, column.offsets.slice(0, column.values.size()), column.values};
    case ArrowLayout::kFixedList:
    case ArrowLayout::kStruct: return {column.validity};
    default: return {column.validity, column.values};
  }
}

std::vector<Column> decode_batch(const Batch& batch, const Field& schema, StoreMode store_mode, size_t first_column) {
  std::vector<Column> tables;
  BatchDecoding{batch, schema.type->fields, store_mode, first_column}.append({0, batch.rows}, tables);
  return tables;
}

}  // namespace tailrace
