#include "vortex/checksums.h"

#include <xxhash.h>

#include "base/error.h"

namespace tailrace::vortex {
namespace {

struct Description {
  const char* name;
  ByteSpan Descriptions::* bytes;
};

/// In the order in which their checksums are stored.
constexpr Description kDescriptions[] = {
    {"the schema", &Descriptions::dtype},
    {"the layout", &Descriptions::layout},
    {"the statistics", &Descriptions::statistics},
    {"the footer", &Descriptions::footer},
    {"the Arrow schema", &Descriptions::arrow_schema},
};

uint64_t checksum(ByteSpan bytes) { return checksum_of({&bytes, 1}); }

void check(std::string_view what, ByteSpan bytes, uint64_t expected) {
  if (const uint64_t found = checksum(bytes); found != expected) {
    fail_corrupt("damage in {}: expected the checksum {:016x}, found {:016x}", what, expected, found);
  }
}

}  // namespace

uint64_t checksum_of(std::span<const ByteSpan> pieces) {
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  for (const ByteSpan piece : pieces) XXH3_64bits_update(&state, piece.data(), piece.size());
  return XXH3_64bits_digest(&state);
}

Buffer serialize_checksums(const Descriptions& descriptions, std::span<const uint64_t> segments) {
  Vector<uint64_t> words(1);
  for (const Description& description : kDescriptions) words.push_back(checksum(descriptions.*description.bytes));
  words.append(segments);
  words[0] = checksum(words.bytes().subspan(sizeof(uint64_t)));
  return words.finish();
}

Checksums::Checksums(const Buffer& stored, const Descriptions& descriptions) {
  Bytes rest(stored.span(), "the table of checksums");
  const auto of_table = rest.take<uint64_t>();
  check(rest.what(), rest.span(), of_table);
  for (const Description& description : kDescriptions) {
    check(description.name, descriptions.*description.bytes, rest.take<uint64_t>());
  }
  segments_ = stored.slice(stored.size() - rest.size(), rest.size());
}

void Checksums::check_segment(uint32_t id, ByteSpan bytes) const {
  const Bytes table(segments_.span(), "the table of checksums");
  check("the segment", bytes, table.read<uint64_t>(uint64_t{id} * sizeof(uint64_t)));
}

}  // namespace tailrace::vortex
