#include "vortex/write/merged_dictionary.h"

#include "compress/booleans.h"
#include "compress/compressor.h"
#include "kernels/integers.h"

namespace tailrace::vortex {
namespace {

/// A reader decodes a whole dictionary for any one row, so it stops growing here.
constexpr uint64_t kMostGrownBytes = 4 * kMiB;

/// A null entry takes no bits, but a reader has to look up every row to find the nulls. That pays where they are
/// too many and too scattered for a validity to be small.
bool wants_null_entry(const Column& codes) {
  constexpr uint64_t kRowsPerRun = 64;
  return codes.null_count != 0 && kRowsPerRun * mark_bit_run_ends(codes.valid_bits()).view().count_set() > codes.size;
}

CodeForm form_for(const Leaf& leaf, const CodedGroup& group) {
  const bool nullable = leaf.field.type->nullable;
  const bool has_null_entry = nullable && wants_null_entry(group.codes);
  return {code_type_for(group.entries.size), has_null_entry, nullable && !has_null_entry};
}

}  // namespace

MergedDictionary::MergedDictionary(const Leaf& leaf, const CodedGroup& first)
    : form_(form_for(leaf, first)), entries_(*distinct_width(leaf.field)) {}

std::optional<Recoding> MergedDictionary::try_join(const CodedGroup& group, bool may_grow) {
  if (size_ > 0 && !may_grow) return std::nullopt;
  Vector<uint32_t> codes(group.entries.size);
  entries_.encode(group.entries, {0, group.entries.size}, codes.data());
  if (size_ > 0) {
    if (width_of(code_type_for(entries_.size())) > width_of(form_.type)) return std::nullopt;
    if (!pays_to_share(group, codes)) return std::nullopt;
  }
  size_ = entries_.size();
  if (form_.has_null_entry) kernels::add_constant(codes.data(), codes.size(), sizeof(uint32_t), 1);
  return Recoding{form_, std::move(codes)};
}

/// Sharing saves the entries that are there already, and may widen the row group's codes.
bool MergedDictionary::pays_to_share(const CodedGroup& group, std::span<const uint32_t> shared_codes) const {
  const uint64_t added = entries_.size() - size_;
  if (added > 0 && entries_.bytes().size() > kMostGrownBytes) return false;
  const auto [least, greatest] = std::ranges::minmax(shared_codes);
  const uint64_t more_code_bits = std::bit_width(greatest - least) - std::bit_width(shared_codes.size() - 1);
  constexpr uint64_t kOffsetBits = 16;
  constexpr uint64_t kCompressedBitsPerByte = 4;
  const uint64_t entry_bits = kOffsetBits + kCompressedBitsPerByte * entries_.bytes().size() / entries_.size();
  return more_code_bits * group.codes.size <= (shared_codes.size() - added) * entry_bits;
}

uint64_t MergedDictionary::held_bytes() const {
  constexpr uint64_t kTableBytesPerEntry = 64;
  return entries_.bytes().size() + kTableBytesPerEntry * entries_.size();
}

ClosedDictionary MergedDictionary::close() const {
  Column entries = entries_.entries();
  entries.size = size_;
  return {form_, std::move(entries)};
}

}  // namespace tailrace::vortex
