#include "arrow/arrow_buffers.h"

#include "arrow/arrow_field.h"

namespace tailrace {
namespace {

void decode_rows(const Batch& batch, RowRange rows, const Field& schema, Use use, std::vector<Column>& out) {
  const std::vector<Field>& fields = schema.type->fields;
  Column table{.size = rows.size()};
  table.children.reserve(fields.size());
  try {
    for (size_t i = 0; i < fields.size(); ++i) {
      table.children.push_back(decode(*batch.columns[i], rows, fields[i], use));
    }
  } catch (const Overflow& overflow) {
    if (rows.size() == 1) {
      fail(ErrorCode::kLimit, "column \"{}\": {}", fields[table.children.size()].name, overflow.what());
    }
    table = {};
    const uint64_t middle = rows.begin + rows.size() / 2;
    decode_rows(batch, {rows.begin, middle}, schema, use, out);
    decode_rows(batch, {middle, rows.end}, schema, use, out);
    return;
  }
  out.push_back(std::move(table));
}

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

std::vector<Column> decode_batch(const Batch& batch, const Field& schema, Use use) {
  std::vector<Column> tables;
  decode_rows(batch, {0, batch.rows}, schema, use, tables);
  return tables;
}

}  // namespace tailrace
