// The schema of a Vortex file, from its dtype and the Arrow schema that may be stored beside that.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "base/buffer.h"
#include "types/type.h"

namespace tailrace::vortex {

struct FileSchema {
  /// `arrow_schema` is empty if the file has none.
  FileSchema(const Buffer& dtype, ByteSpan arrow_schema);

  /// That of the root layout.
  TypePtr root;
  /// The file as a table. A root that is no struct is its one column.
  Field table;
};

/// Remembers the schema that was last parsed, since a table's files mostly have the same bytes for theirs. Thread-safe.
class LastSchema {
 public:
  std::shared_ptr<const FileSchema> parse(const Buffer& dtype, ByteSpan arrow_schema);

 private:
  std::mutex mutex_;
  std::string dtype_;
  std::string arrow_schema_;
  std::shared_ptr<const FileSchema> parsed_;
};

}  // namespace tailrace::vortex
