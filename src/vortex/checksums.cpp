#include "vortex/checksums.h"

#include "base/error.h"
#include "kernels/xxh3.h"
#include "vortex/arrow_schema.h"
#include "vortex/page_checksums.h"

namespace tailrace::vortex {
namespace {

struct Description {
  const char* name;
  ByteSpan Descriptions::* bytes;
};

/// In the order in which their checksums are stored.
constexpr Description kDescriptions[kDescriptionCount] = {
    {"the schema", &Descriptions::dtype},
    {"the layout", &Descriptions::layout},
    {"the statistics", &Descriptions::statistics},
    {"the footer", &Descriptions::footer},
    {"the Arrow schema", &Descriptions::arrow_schema},
};

constexpr std::string_view kSegmentChecksumsKey = "tailrace.checksums.v1";

/// The form that the first release wrote. A checksum covers a whole segment, so even one row takes reading all of it.
class SegmentChecksums final : public Checksums {
 public:
  SegmentChecksums(const Footer& footer, const Buffer& stored) : footer_(footer) {
    Bytes rest(stored.span(), "the table of checksums");
    const auto of_table = rest.take<uint64_t>();
    expect_checksum(rest.what(), of_table, kernels::xxh3(rest.span()));
    check_descriptions(footer, rest);
    segments_ = stored.slice(stored.size() - rest.size(), rest.size());
  }

  Extent extent_to_read(Extent segment) const override { return segment; }

  StoredBytes open_segment(uint32_t id, Reading) const override {
    const Bytes table(segments_.span(), "the table of checksums");
    const Extent segment = footer_.segment(id);
    Buffer bytes = footer_.file.read(segment.offset, segment.length);
    expect_checksum("the segment", table.read<uint64_t>(uint64_t{id} * sizeof(uint64_t)), kernels::xxh3(bytes.span()));
    return StoredBytes::transient(std::move(bytes));
  }

 private:
  const Footer& footer_;
  Buffer segments_;
};

}  // namespace

std::unique_ptr<const Checksums> Checksums::of(const Footer& footer) {
  if (std::unique_ptr<const Checksums> of_pages = read_page_checksums(footer)) return of_pages;
  const std::optional<Buffer> of_segments = footer.user_metadata(kSegmentChecksumsKey);
  return of_segments ? std::make_unique<SegmentChecksums>(footer, *of_segments) : nullptr;
}

void append_checksums(const Descriptions& descriptions, Vector<std::byte>& out) {
  for (const Description& description : kDescriptions) {
    store(out.extend(sizeof(uint64_t)), kernels::xxh3(descriptions.*description.bytes));
  }
}

void check_descriptions(const Footer& footer, Bytes& stored) {
  const Buffer arrow_schema = footer.user_metadata(kArrowSchemaKey).value_or(Buffer());
  const Descriptions descriptions{footer.dtype.span(), footer.layout.span(), footer.file_statistics.span(),
                                  footer.specs.span(), arrow_schema.span()};
  for (const Description& description : kDescriptions) {
    expect_checksum(description.name, stored.take<uint64_t>(), kernels::xxh3(descriptions.*description.bytes));
  }
}

void expect_checksum(std::string_view what, uint64_t expected, uint64_t found) {
  if (found != expected) fail_corrupt("damage in {}: expected the checksum {:x}, found {:x}", what, expected, found);
}

}  // namespace tailrace::vortex
