#include "codecs/variant.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"

namespace tailrace::variant {
namespace {

enum Basic : uint8_t { kPrimitive, kShortString, kObject, kArray };

constexpr unsigned kVersion = 1;
constexpr size_t kLongestShortString = 63;

/// Counts, ids and offsets take from 1 to 4 bytes.
uint32_t take_integer(Bytes& bytes, unsigned width) {
  uint32_t value = 0;
  std::memcpy(&value, bytes.take(width).span().data(), width);
  return value;
}

void append_integer(uint64_t value, unsigned width, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), width);
}

unsigned width_for(uint64_t greatest) {
  if (greatest > UINT32_MAX) fail(ErrorCode::kLimit, "a variant of {} bytes is above the limit of 4 GiB", greatest);
  return std::max<unsigned>(1, ceil_div(std::bit_width(greatest), 8));
}

void append_header(Basic basic, unsigned details, std::string& out) { out += static_cast<char>(details << 2 | basic); }

}  // namespace

Keys::Keys(std::string_view metadata) : metadata_(metadata) {
  Bytes rest(bytes_of(metadata), "the metadata of a variant");
  const auto header = rest.take<uint8_t>();
  if ((header & 15) != kVersion) fail(ErrorCode::kUnsupported, "variants of version {} cannot be read", header & 15);
  const unsigned width = 1 + (header >> 6);
  const uint64_t count = take_integer(rest, width);
  Bytes offsets = rest.take((count + 1) * width);
  uint64_t start = take_integer(offsets, width);
  for (uint32_t id = 0; id < count; ++id) {
    const uint64_t end = take_integer(offsets, width);
    names_.push_back(text_of(rest.slice(start, end - start).span()));
    ids_.emplace(names_.back(), id);
    start = end;
  }
}

std::string_view Keys::name_of(uint32_t id) const {
  if (id >= names_.size()) fail_corrupt("a variant uses key {}, but its metadata has {}", id, names_.size());
  return names_[id];
}

uint32_t Keys::id_of(std::string_view name) const {
  const auto found = ids_.find(name);
  if (found == ids_.end()) fail_corrupt("the shredded field \"{}\" is not in its variant's metadata", name);
  return found->second;
}

void append_primitive(Primitive type, std::string_view payload, std::string& out) {
  append_header(kPrimitive, static_cast<unsigned>(type), out);
  out += payload;
}

void append_bytes(Primitive type, std::string_view bytes, std::string& out) {
  if (type == Primitive::kString && bytes.size() <= kLongestShortString) {
    append_header(kShortString, bytes.size(), out);
  } else {
    append_primitive(type, {}, out);
    append_integer(bytes.size(), sizeof(uint32_t), out);
  }
  out += bytes;
}

void append_array(const std::vector<uint64_t>& starts, std::string_view items, std::string& out) {
  const unsigned offset_width = width_for(items.size());
  const bool is_large = starts.size() > UINT8_MAX;
  append_header(kArray, unsigned{is_large} << 2 | (offset_width - 1), out);
  append_integer(starts.size(), is_large ? 4 : 1, out);
  for (const uint64_t start : starts) append_integer(start, offset_width, out);
  append_integer(items.size(), offset_width, out);
  out += items;
}

// An object's values may lie in any order, so those of `object` are kept in one piece.
void ObjectBuilder::add_fields_of(std::string_view object) {
  Bytes rest(bytes_of(object), "a variant object");
  const auto header = rest.take<uint8_t>();
  if ((header & 3) != kObject) fail_corrupt("a variant has shredded fields, but the rest of it is no object");
  const unsigned offset_width = 1 + (header >> 2 & 3);
  const unsigned id_width = 1 + (header >> 4 & 3);
  const uint64_t count = take_integer(rest, (header >> 6 & 1) != 0 ? 4 : 1);
  Bytes ids = rest.take(count * id_width);
  Bytes offsets = rest.take((count + 1) * offset_width);
  for (uint64_t i = 0; i < count; ++i) {
    const uint32_t id = take_integer(ids, id_width);
    const uint32_t start = take_integer(offsets, offset_width);
    check_within(rest.what(), rest.size(), start, 1);
    members_.push_back({keys_.name_of(id), id, values_.size() + start});
  }
  values_ += text_of(rest.take(take_integer(offsets, offset_width)).span());
}

void ObjectBuilder::add_field(std::string_view name, std::string_view value) {
  members_.push_back({name, keys_.id_of(name), values_.size()});
  values_ += value;
}

void ObjectBuilder::finish(std::string& out) {
  std::ranges::stable_sort(members_, {}, &Member::name);
  members_.erase(std::ranges::unique(members_, {}, &Member::name).begin(), members_.end());
  const unsigned offset_width = width_for(values_.size());
  const unsigned id_width = members_.empty() ? 1 : width_for(std::ranges::max(members_, {}, &Member::id).id);
  const bool is_large = members_.size() > UINT8_MAX;
  append_header(kObject, unsigned{is_large} << 4 | (id_width - 1) << 2 | (offset_width - 1), out);
  append_integer(members_.size(), is_large ? 4 : 1, out);
  for (const Member& member : members_) append_integer(member.id, id_width, out);
  for (const Member& member : members_) append_integer(member.start, offset_width, out);
  append_integer(values_.size(), offset_width, out);
  out += values_;
}

}  // namespace tailrace::variant
