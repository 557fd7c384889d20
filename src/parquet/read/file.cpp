#include "parquet/read/file.h"

#include "base/damage.h"
#include "parquet/read/chunk.h"
#include "parquet/read/file_scan.h"
#include "parquet/read/zones.h"
#include "types/parquet_keys.h"

namespace tailrace::parquet::read {
namespace {

bool needs_unit(const Leaf& leaf) {
  return leaf.physical == Physical::kInt96 && leaf.type->kind == Kind::kTimestamp && !leaf.drops_digits;
}

bool is_from_spark(const Footer& footer) {
  return find_value(footer.key_values(), "org.apache.spark.version") ||
         find_value(footer.key_values(), "org.apache.spark.sql.parquet.row.metadata");
}

/// Whether opening the pages of a chunk of INT96, as nanoseconds, meets a time that those cannot reach.
bool passes_nanoseconds(const std::shared_ptr<RowGroup>& group, uint32_t leaf, uint64_t rows) {
  constexpr uint64_t kStepRows = 65'536;
  std::unique_ptr<ClaimedRows> claimed;
  try {
    for (uint64_t begin = 0; begin < rows; begin += kStepRows) {
      claimed = std::make_unique<ClaimedRows>(group, RowRange{begin, std::min(rows, begin + kStepRows)});
      for (const Piece& piece : group->chunk(leaf).pieces(claimed->rows())) {
        if (piece.page->holds_codes) group->chunk(leaf).dictionary();
      }
    }
  } catch (const Error& error) {
    if (!is_damage(error)) throw;
    return error.code() == ErrorCode::kUnsupported;  // Damage is left to the scan that needs this column.
  }
  return false;
}

/// Whether any INT96 timestamp lies outside the years 1678 to 2262. No statistics tell, so the pages have to.
bool passes_nanoseconds(const std::shared_ptr<const File>& file) {
  const Footer& footer = file->footer();
  const auto indexes = std::make_shared<OffsetIndexes>(footer);
  for (uint32_t leaf = 0; leaf < file->leaves().size(); ++leaf) {
    if (!needs_unit(file->leaves()[leaf])) continue;
    for (size_t group = 0; group < footer.group_count(); ++group) {
      const uint64_t rows = footer.group_rows(group).size();
      if (passes_nanoseconds(std::make_shared<RowGroup>(file, group, indexes), leaf, rows)) return true;
    }
  }
  return false;
}

std::shared_ptr<const File> open_file(FileBytes bytes, const OpenOptions& options) {
  Footer footer(std::move(bytes));
  // Spark keeps microseconds, so those hold whatever it has written.
  const TimeUnit unit = is_from_spark(footer) ? TimeUnit::kMicro : TimeUnit::kNano;
  auto file = std::make_shared<const File>(std::move(footer), options, unit);
  if (unit == TimeUnit::kMicro || !passes_nanoseconds(file)) return file;
  return std::make_shared<File>(file->footer(), options, TimeUnit::kMicro);
}

}  // namespace

std::shared_ptr<const File> File::open(FileBytes bytes, const OpenOptions& options) {
  const std::string name = bytes.name();
  return at_place([&] { return std::string_view(name); }, [&] { return open_file(std::move(bytes), options); });
}

File::File(Footer footer, const OpenOptions& options, TimeUnit int96_unit)
    : footer_(std::move(footer)),
      schema_(parse_schema(footer_, {int96_unit, options.types})),
      verifies_checksums_(options.verify_checksums) {
  footer_.expect_leaves(schema_.leaves.size());
}

Statistics File::statistics(const ColumnPath& path) const { return whole_statistics(*this, path); }

std::shared_ptr<const InputScan> File::scan(InputRequest request) const {
  return scan_file(std::static_pointer_cast<const File>(shared_from_this()), request);
}

ChunkMetadata File::chunk(size_t group, uint32_t leaf) const {
  return at_place([&] { return place_of(group, leaf); }, [&] { return footer_.chunk(group, leaf); });
}

std::string File::place_of(size_t group, uint32_t leaf) const {
  const Leaf& stored = schema_.leaves[leaf];
  return stored.is_top_level ? format("row group {}", group) : format("leaf \"{}\", row group {}", stored.name, group);
}

}  // namespace tailrace::parquet::read
