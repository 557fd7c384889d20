#include "vortex/write/declared_dictionary.h"

#include "array/plain.h"

namespace tailrace::vortex {

DeclaredDictionary::DeclaredDictionary(const Leaf& leaf, const CodedGroup& first)
    : leaf_(leaf),
      form_{.type = code_type_for(first.entries.size), .has_null_entry = false, .nullable = leaf.field.type->nullable},
      entries_(first.entries),
      last_joined_id_(first.dictionary_id) {}

std::optional<Recoding> DeclaredDictionary::try_join(const CodedGroup& group, bool) {
  // Usually all rows have one dictionary. However large it is, joining then costs nothing.
  if (group.dictionary_id != last_joined_id_) {
    if (width_of(code_type_for(group.entries.size)) > width_of(form_.type)) return std::nullopt;
    if (!begins_alike(group.entries)) return std::nullopt;
    if (group.entries.size > entries_.size) entries_ = group.entries;
    last_joined_id_ = group.dictionary_id;
  }
  return Recoding{form_};
}

/// Whether the shorter list of entries is the start of the longer.
bool DeclaredDictionary::begins_alike(const Column& entries) {
  const auto number = [&](const Column& values, RowRange rows) {
    Vector<uint32_t> codes(rows.size());
    numbered_->add(*column_array(values, leaf_.decoded), rows, {}, codes.data());
    return codes;
  };
  if (!numbered_) numbered_.emplace(leaf_.decoded);
  // Dictionaries that differ mostly do so from the start, so they are compared in parts that double.
  const uint64_t common = std::min(entries.size, entries_.size);
  for (RowRange part; part.end < common;) {
    part = {part.end, std::min(2 * part.end + kBlockRows, common)};
    if (numbered_->size() < part.end) number(entries_, {numbered_->size(), part.end});
    const Vector<uint32_t> codes = number(entries, part);
    for (uint64_t i = 0; i < codes.size(); ++i) {
      if (codes[i] != part.begin + i) return false;
    }
  }
  return true;
}

}  // namespace tailrace::vortex
