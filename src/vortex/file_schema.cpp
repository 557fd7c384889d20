#include "vortex/file_schema.h"

#include "vortex/arrow_schema.h"
#include "vortex/dtype.h"

namespace tailrace::vortex {
namespace {

Field schema_of(Field root) {
  if (root.type->kind != Kind::kStruct) {
    root.name = "value";
    return make_schema({std::move(root)});
  }
  if (!root.type->nullable) return root;
  // A null row of the root is null in every column.
  std::vector<Field> columns = root.type->fields;
  for (Field& column : columns) column.type = with_nullable(column.type, true);
  return make_schema(std::move(columns), std::move(root.metadata));
}

}  // namespace

FileSchema::FileSchema(const Buffer& dtype, ByteSpan arrow_schema) {
  Field field = parse_dtype(dtype);
  if (!arrow_schema.empty()) field = restore_arrow_schema(field, arrow_schema);
  root = field.type;
  table = schema_of(std::move(field));
}

std::shared_ptr<const FileSchema> LastSchema::parse(const Buffer& dtype, ByteSpan arrow_schema) {
  std::unique_lock lock(mutex_);
  if (parsed_ && dtype_ == text_of(dtype.span()) && arrow_schema_ == text_of(arrow_schema)) return parsed_;
  lock.unlock();
  const auto parsed = std::make_shared<const FileSchema>(dtype, arrow_schema);
  lock.lock();
  parsed_ = nullptr;  // In case a copy runs out of memory.
  dtype_ = text_of(dtype.span());
  arrow_schema_ = text_of(arrow_schema);
  return parsed_ = parsed;
}

}  // namespace tailrace::vortex
