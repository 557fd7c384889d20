#include "parquet/read/verify.h"

#include "base/damage.h"
#include "parquet/read/chunk_bytes.h"

namespace tailrace::parquet::read {
namespace {

struct CrcFindings {
  bool has_crcs = false;
  std::vector<std::string> mismatches;
};

void test_chunk(const File& file, size_t group, uint32_t leaf, CrcFindings& findings) {
  const ChunkMetadata chunk = file.footer().chunk(group, leaf);
  const ChunkBytes bytes(file.footer(), chunk);
  uint32_t data_pages = 0;
  for (uint64_t offset = chunk.pages.offset; offset < chunk.pages.end();) {
    const PageHeader header = bytes.header_at(offset);
    findings.has_crcs = findings.has_crcs || header.crc;
    if (header.crc && !bytes.page_at(offset, header).matches_crc()) {
      const std::string page = header.has_data() ? format("page {}", data_pages) : "dictionary page";
      findings.mismatches.push_back(
          format("column \"{}\", row group {}, {}: its bytes do not match their checksum (CRC)",
                 file.leaves()[leaf].name, group, page));
    }
    data_pages += header.has_data() && header.entries > 0;
    offset += header.total_bytes();
  }
}

void hold_to(const Zone& group, std::span<Zone> pages) {
  const Statistics& outer = group.statistics;
  std::optional<uint64_t> nulls = 0;
  for (Zone& page : pages) {
    Statistics& inner = page.statistics;
    if (is_known(outer.min) && (!is_known(inner.min) || inner.min < outer.min)) inner.min = outer.min;
    if (is_known(outer.max) && (!is_known(inner.max) || inner.max > outer.max)) inner.max = outer.max;
    nulls = nulls && inner.null_count ? std::optional(*nulls + *inner.null_count) : std::nullopt;
  }
  if (!nulls || !outer.null_count || nulls == outer.null_count) return;
  fail_corrupt("{}: the footer counts {} nulls, and the page index {}", place_of_rows("", group.rows),
               *outer.null_count, *nulls);
}

}  // namespace

std::optional<std::vector<std::string>> test_checksums(const File& file, Scheduler& scheduler) {
  CrcFindings all;
  TaskQueue queue(scheduler);
  for (size_t group = 0; group < file.footer().group_count(); ++group) {
    for (uint32_t leaf = 0; leaf < file.leaves().size(); ++leaf) {
      queue.submit(kMiB, [&, group, leaf]() -> TaskQueue::Commit {
        CrcFindings findings;
        unless_damaged([&] { test_chunk(file, group, leaf, findings); });  // Reading the values then tells of that.
        return [&all, findings = std::move(findings)] {
          all.has_crcs = all.has_crcs || findings.has_crcs;
          std::ranges::copy(findings.mismatches, std::back_inserter(all.mismatches));
        };
      });
    }
  }
  queue.commit_all();
  return all.has_crcs ? std::optional(std::move(all.mismatches)) : std::nullopt;
}

std::vector<Zone> zones_of(const File& file, const ColumnPath& column) {
  const std::shared_ptr<const InputScan> scan = file.scan({});
  std::vector<Zone> zones;
  for (const Zone& group : scan->zones(column, kAllRows, ZoneIndex::Level::kFooter)) {
    std::vector<Zone> pages = scan->zones(column, group.rows, ZoneIndex::Level::kIndex);
    if (pages.empty()) pages = {group};
    hold_to(group, pages);
    std::ranges::move(pages, std::back_inserter(zones));
  }
  return zones;
}

}  // namespace tailrace::parquet::read
