#include "vortex/file.h"

#include "scan/lookup_cache.h"
#include "vortex/arrow_schema.h"
#include "vortex/file_scan.h"

namespace tailrace::vortex {

std::shared_ptr<const File> File::open(FileBytes bytes, const OpenOptions& options) {
  const std::string name = bytes.name();
  return at_place([&] { return std::string_view(name); },
                  [&] { return std::make_shared<File>(std::move(bytes), options); });
}

File::File(FileBytes bytes, const OpenOptions& options)
    : id_(LookupCache::next_file_id()), options_(options), footer_(std::move(bytes)) {
  if (options.verify_checksums) checksums_ = Checksums::of(footer_);
  const Buffer arrow_schema = footer_.user_metadata(kArrowSchemaKey).value_or(Buffer());
  schema_ = options.last_schema ? options.last_schema->parse(footer_.dtype, arrow_schema.span())
                                : std::make_shared<const FileSchema>(footer_.dtype, arrow_schema.span());
  root_ = Layout::root(footer_, schema_->root);
}

StoredBytes File::open_segment(uint32_t id, Reading reading) const {
  if (checksums_) return checksums_->open_segment(id, reading);
  const FileBytes& file = footer_.file;
  const Extent segment = footer_.segment(id);
  if (reading == Reading::kWhole || file.in_memory() || file.is_remote()) {
    return StoredBytes::transient(file.read(segment.offset, segment.length));
  }
  const SegmentMemory memory(file, segment, reading);
  return StoredBytes(std::make_shared<PagedRegion>(memory.bytes(), [memory](Extent pages) { memory.read(pages); }));
}

Extent File::extent_to_read(Extent segment) const { return checksums_ ? checksums_->extent_to_read(segment) : segment; }

const std::vector<BloomColumn>& File::bloom_columns() const {
  return bloom_columns_.get([&] { return parse_bloom_directory(footer_, schema(), root_->rows()); });
}

std::span<const uint32_t> File::path_in_root(const ColumnPath& path) const {
  return std::span(path).subspan(root_->type()->kind == Kind::kStruct ? 0 : 1);
}

Statistics File::statistics(const ColumnPath& path) const {
  const Type& root = *root_->type();
  // Nested fields have none, and those of a nullable root's fields leave out its nulls.
  if (path.size() != 1 || (root.kind == Kind::kStruct && root.nullable)) return {};
  const Field& column = schema().type->fields[path[0]];
  return at_place([&] { return format("the statistics of column \"{}\"", column.name); },
                  [&] { return footer_.statistics(path[0], column.type); });
}

std::shared_ptr<const InputScan> File::scan(InputRequest request) const {
  return scan_file(std::static_pointer_cast<const File>(shared_from_this()), std::move(request));
}

}  // namespace tailrace::vortex
