#include "codecs/variant.h"

#include <algorithm>

#include "base/error.h"

namespace tailrace::variant {
namespace {

constexpr unsigned kVersion = 1;
constexpr size_t kLongestShortString = 63;

/// Counts, ids and offsets take from 1 to 4 bytes.
uint32_t integer_at(Bytes integers, uint64_t index, unsigned width) {
  uint32_t value = 0;
  std::memcpy(&value, integers.slice(index * width, width).span().data(), width);
  return value;
}

uint32_t take_integer(Bytes& bytes, unsigned width) { return integer_at(bytes.take(width), 0, width); }

void append_integer(uint64_t value, unsigned width, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), width);
}

unsigned width_for(uint64_t greatest) {
  if (greatest > UINT32_MAX) fail(ErrorCode::kLimit, "a variant of {} bytes is above the limit of 4 GiB", greatest);
  return std::max<unsigned>(1, ceil_div(std::bit_width(greatest), 8));
}

void append_header(Basic basic, unsigned details, std::string& out) {
  out += static_cast<char>(details << 2 | static_cast<unsigned>(basic));
}

}  // namespace

Keys::Keys(ByteSpan metadata) : names_(metadata, "a variant's metadata"), offsets_(names_) {
  const auto header = names_.take<uint8_t>();
  if (header % 16 != kVersion) fail(ErrorCode::kUnsupported, "a variant's metadata has version {}, not 1", header % 16);
  width_ = header / 64 + 1;
  count_ = take_integer(names_, width_);
  offsets_ = names_.take((count_ + uint64_t{1}) * width_);
}

std::string_view Keys::name_of(uint32_t id) const {
  if (id >= count_) fail_corrupt("a variant refers to name {} of {}", id, count_);
  const uint64_t begin = integer_at(offsets_, id, width_);
  return text_of(names_.slice(begin, integer_at(offsets_, id + 1, width_) - begin).span());
}

uint32_t Keys::id_of(std::string_view name) {
  if (ids_.empty()) {
    for (uint32_t id = 0; id < count_; ++id) ids_.emplace(name_of(id), id);
  }
  const auto found = ids_.find(name);
  if (found == ids_.end()) fail_corrupt("the shredded field \"{}\" is not in its variant's metadata", name);
  return found->second;
}

Container::Container(Bytes value) : values_(value), ids_(value), offsets_(value) {
  const auto first = values_.take<uint8_t>();
  const unsigned details = first / 4;
  const bool has_keys = static_cast<Basic>(first % 4) == Basic::kObject;
  const bool is_large = (details & (has_keys ? 16 : 4)) != 0;
  id_width_ = has_keys ? details / 4 % 4 + 1 : 0;
  offset_width_ = details % 4 + 1;
  count_ = take_integer(values_, is_large ? 4 : 1);
  ids_ = values_.take(uint64_t{count_} * id_width_);
  offsets_ = values_.take((count_ + uint64_t{1}) * offset_width_);
  values_ = values_.slice(0, integer_at(offsets_, count_, offset_width_));
}

uint32_t Container::key_id(uint32_t index) const { return integer_at(ids_, index, id_width_); }

uint32_t Container::start(uint32_t index) const {
  const uint32_t offset = integer_at(offsets_, index, offset_width_);
  check_within(values_.what(), values_.size(), offset, 1);
  return offset;
}

void append_primitive(Primitive type, std::string_view payload, std::string& out) {
  append_header(Basic::kPrimitive, static_cast<unsigned>(type), out);
  out += payload;
}

void append_bytes(Primitive type, std::string_view bytes, std::string& out) {
  if (type == Primitive::kString && bytes.size() <= kLongestShortString) {
    append_header(Basic::kShortString, bytes.size(), out);
  } else {
    append_primitive(type, {}, out);
    append_integer(bytes.size(), sizeof(uint32_t), out);
  }
  out += bytes;
}

void append_array(const std::vector<uint64_t>& starts, std::string_view items, std::string& out) {
  const unsigned offset_width = width_for(items.size());
  const bool is_large = starts.size() > UINT8_MAX;
  append_header(Basic::kArray, unsigned{is_large} << 2 | (offset_width - 1), out);
  append_integer(starts.size(), is_large ? 4 : 1, out);
  for (const uint64_t start : starts) append_integer(start, offset_width, out);
  append_integer(items.size(), offset_width, out);
  out += items;
}

// An object's values may lie in any order, so those of `object` are kept in one piece.
void ObjectBuilder::add_fields_of(std::string_view object) {
  const Bytes bytes(bytes_of(object), "a variant");
  if (static_cast<Basic>(bytes.read<uint8_t>(0) % 4) != Basic::kObject) {
    fail_corrupt("a variant has shredded fields, but the rest of it is no object");
  }
  const Container fields(bytes);
  for (uint32_t i = 0; i < fields.size(); ++i) {
    members_.push_back({keys_.name_of(fields.key_id(i)), fields.key_id(i), values_.size() + fields.start(i)});
  }
  values_ += text_of(fields.values().span());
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
  append_header(Basic::kObject, unsigned{is_large} << 4 | (id_width - 1) << 2 | (offset_width - 1), out);
  append_integer(members_.size(), is_large ? 4 : 1, out);
  for (const Member& member : members_) append_integer(member.id, id_width, out);
  for (const Member& member : members_) append_integer(member.start, offset_width, out);
  append_integer(values_.size(), offset_width, out);
  out += values_;
}

}  // namespace tailrace::variant
