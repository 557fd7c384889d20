#include "parquet/read/inspect.h"

#include <set>

#include "base/damage.h"
#include "parquet/read/file.h"
#include "parquet/read/page.h"
#include "parquet/read/values.h"

namespace tailrace::parquet::read {
namespace {

ColumnStorage inspect_column(const Footer& footer, const Node& column, std::span<GroupStorage> groups) {
  ColumnStorage storage;
  uint32_t encodings = 0;
  std::set<Codec> codecs;
  for (size_t group = 0; group < groups.size(); ++group) {
    for (uint32_t i = 0; i < column.leaf_count; ++i) {
      unless_damaged([&] {
        const ChunkMetadata chunk = footer.chunk(group, column.first_leaf + i);
        storage.bytes += chunk.pages.length;
        groups[group].bytes += chunk.pages.length;
        encodings |= chunk.encodings;
        codecs.insert(chunk.codec);
      });
    }
  }
  for (; encodings != 0; encodings &= encodings - 1) {
    storage.encodings.push_back(name_of(static_cast<Encoding>(std::countr_zero(encodings))));
  }
  for (const Codec codec : codecs) storage.codecs.push_back(name_of(codec));
  return storage;
}

}  // namespace

Storage inspect(const File& file) {
  const Footer& footer = file.footer();
  Storage storage;
  for (size_t group = 0; group < footer.group_count(); ++group)
    storage.groups.push_back({footer.group_rows(group).size()});
  for (const Node& column : file.tree().root.children) {
    storage.columns.push_back(inspect_column(footer, column, storage.groups));
  }
  return storage;
}

}  // namespace tailrace::parquet::read
